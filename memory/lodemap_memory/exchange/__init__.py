"""Notes as files: ours, and other tools'."""
