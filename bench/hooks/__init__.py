"""What the prompt hook costs, and whether it speaks when it should."""
