"""The web page: one more front end over the operations."""
