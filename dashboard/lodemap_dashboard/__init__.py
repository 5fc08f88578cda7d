"""The web page: one more front end over the operations.

Start with `routes.py`, and in the browser with `assets/scripts/main.js`.
"""
