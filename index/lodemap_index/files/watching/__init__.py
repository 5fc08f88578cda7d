"""Learn which paths changed. Start with `watcher.py`, which chooses how."""
