"""The function behind each operation. It runs in the daemon, and takes a `Call` and a request.

A tool's module bears its name. Start with `dispatch.py`, which lists them all.
"""
