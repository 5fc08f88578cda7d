"""Handlers of `impact`, `check` and `results`: what changed, what it reaches, and what to run.

Start with `impact.py`, then `selection.py` and `reach.py`.
"""
