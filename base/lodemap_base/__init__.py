"""Plumbing that several packages need, below them all. It knows nothing of code or notes.

Start with `errors.py`: a `Refusal` is how any part of lodemap says no.
"""
