"""The code index: it follows a root's files, parses them, and resolves names.

Other packages import `api/` alone. To read it, start with `db/workspace.py` and `db/query.py`, and
go on to `resolve/`. Internal: its names may change in any release.
"""
