"""Find the notes that fit a query."""
