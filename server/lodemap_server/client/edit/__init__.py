"""Write the edits that the daemon has planned, and undo them.

Start with `edit.py`, then `transaction.py`.
"""
