"""Turns a request for arms into commands that are built and proven. See __main__.py."""
