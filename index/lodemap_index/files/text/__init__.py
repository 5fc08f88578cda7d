"""Source text: decoding, lines and columns, and words. Start with `decoding.py`."""
