"""Plan changes to source. Nothing here writes."""
