"""Definitions, references, callers and the like, each answered from one query.

Start with `targets.py`, which reads what is asked about, and `subjects.py`, which resolves it.
"""
