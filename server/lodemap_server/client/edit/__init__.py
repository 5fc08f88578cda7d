"""Apply planned edits, and keep what it takes to go back."""
