"""Handlers of `definition`, `references`, `outline`, `read` and `graph`, and of editors' requests.

Start with `definition.py`.
"""
