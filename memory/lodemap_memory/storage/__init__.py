"""The notes' store, which is versioned, migrated and backed up. Start with `store.py`."""
