"""A hook's own process: read the host's event (`events.py`), and ask the daemon (`ask.py`)."""
