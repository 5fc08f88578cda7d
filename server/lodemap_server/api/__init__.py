"""Each operation's request, its answer, and the answer's text, in a module of the tool's name.

MCP schemas and commands derive from these. Start with `operation.py` and `catalog.py`. The function
behind each is in `handlers/`, which nothing here imports.
"""
