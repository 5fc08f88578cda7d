"""The MCP server: it translates between tool calls and the operations. Internal.

Start with `server.py`. The tools are defined in `lodemap_server.api`.
"""
