"""Each operation is defined once: its request, its answer, its function and its text."""
