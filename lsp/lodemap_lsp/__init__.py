"""The language server: it translates between LSP and the operations. Internal.

Start with `server.py`, then `navigation.py`.
"""
