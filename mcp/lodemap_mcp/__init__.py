"""The MCP server: it translates between tool calls and the operations. Internal."""
