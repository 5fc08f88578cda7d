"""Handlers of `status`, `maintain` and `index`, and the dashboard's lists of activity.

Start with `status.py`.
"""
