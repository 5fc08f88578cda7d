"""How well search by intent ranks files."""
