"""The `lodemap` command."""
