"""Parsing with tree-sitter. Start with `parsing.py`, which turns one text into facts.

`pool.py` runs that in worker processes. `tree.py` and `code_lines.py` parse in the daemon, for
edits and for test selection.
"""
