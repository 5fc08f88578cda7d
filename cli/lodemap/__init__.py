"""The `lodemap` command. Start with `main.py`; `tools.py` derives a command from each tool."""
