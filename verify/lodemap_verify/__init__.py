"""Projects, their builds and tests, and what is recorded of those. It knows no index."""
