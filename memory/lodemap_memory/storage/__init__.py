"""The store, which is the user's data: versioned, migrated and backed up."""
