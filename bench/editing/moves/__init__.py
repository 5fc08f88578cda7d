"""Seeded moves, judged by a project's own compiler and tests. Start with `__main__.py`."""
