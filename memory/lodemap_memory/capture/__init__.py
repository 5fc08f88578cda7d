"""What is worth keeping of a conversation that nobody asked lodemap to remember."""
