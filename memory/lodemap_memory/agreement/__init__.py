"""Which notes contradict each other, and which say the same in other words."""
