"""Python that startbench calls (prepare), and scripts that call startbench."""
