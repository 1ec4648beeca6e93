"""Reads [tool.startbench] for `check`."""
