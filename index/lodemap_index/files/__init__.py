"""Which files belong to a workspace, what they hold, and why the others are left out.

Start with `scanner.py`, which keeps a reading (`reading.py`) of each file in `listing.py`.
"""
