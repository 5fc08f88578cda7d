"""The architecture that the reference graph shows."""
