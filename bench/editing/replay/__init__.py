"""Real commits, each sent as one `edit` call. Start with `__main__.py`."""
