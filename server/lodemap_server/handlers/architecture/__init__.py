"""Markdown pages on the architecture, made from the lens and the notes."""
