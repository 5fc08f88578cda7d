"""The daemon's half of `edit`, rename and snapshots: it plans, and `client/edit/` writes.

Start with `edit.py`.
"""
