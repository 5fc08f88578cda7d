"""The operations, the daemon that runs them, and its client. Internal."""

__version__ = "0.1.0"
