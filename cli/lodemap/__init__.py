"""The `lodemap` command. Start with `main.py`; `tools.py` derives a command from each tool.

Most of a command's time goes on imports, so `__main__.py` takes the commonest past click.
"""
