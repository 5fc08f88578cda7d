"""The code index. Internal: its names may change in any release."""
