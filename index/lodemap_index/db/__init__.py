"""The index's state: a live workspace, its immutable snapshots, queries, and the caches.

Start with `workspace.py`, then `snapshot.py` and `query.py`. Any cache can be dropped at any time.
"""
