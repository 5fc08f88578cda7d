"""The daemon: one process for a root, which holds its index and answers every client.

Start with `server.py`, which serves requests. `lifecycle.py` is the process around it.
"""
