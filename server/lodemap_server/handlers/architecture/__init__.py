"""Handlers of `lens` and `wiki`. Start with `lens.py`."""
