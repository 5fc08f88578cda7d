"""Routes, against the tables that the frameworks of real applications hold."""
