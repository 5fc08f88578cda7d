"""Find the notes that fit a query. Start with `ranking.py`."""
