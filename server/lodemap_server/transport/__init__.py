"""How clients and the daemon reach each other. Start with `wire.py`, which has the messages."""
