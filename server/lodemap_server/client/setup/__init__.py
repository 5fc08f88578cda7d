"""`lodemap setup`: lodemap's entries in the settings of agents' hosts. Start with `hosts.py`."""
