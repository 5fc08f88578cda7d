"""Handlers of `brief`, `recall`, `remember`, `feedback` and `finish`, and what ties notes to code.

Start with `remember.py`, then `anchoring.py` and `staleness.py`. `lodemap_memory` stores and ranks.
"""
