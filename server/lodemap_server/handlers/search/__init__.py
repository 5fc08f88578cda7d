"""Handlers of `search`, `context` and `explain`. Start with `search.py`."""
