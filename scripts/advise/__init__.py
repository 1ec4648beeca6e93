"""Reads and rewrites the user's source for `advise`. It runs on the measured interpreter."""
