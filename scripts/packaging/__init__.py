"""The wheel: `backend` is for pip and uv, and `python -m scripts.packaging` for make."""
