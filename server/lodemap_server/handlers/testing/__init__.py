"""Joins the index to builds and tests: what changed, what it reaches, and what to run."""
