"""Caches, in memory and on disk. Any of them can be dropped at any time."""
