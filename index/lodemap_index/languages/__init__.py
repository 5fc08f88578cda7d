"""One folder per language, and what they share."""
