"""Whether answers stay right while the code changes."""
