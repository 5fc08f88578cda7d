"""Time and memory, as ratios to peers in the same run. Start with `__main__.py`."""
