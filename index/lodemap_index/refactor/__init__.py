"""Plan edits and renames as new text, and find what they break. Nothing here writes.

Start with `planning.py`. `placement.py` fits one edit in, and `rename.py` finds a rename's places.
"""
