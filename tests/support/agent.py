"""The MCP SDK's client on a real `lodemap mcp`."""

import json
import os

from mcp import Client, StdioServerParameters


class Agent:
    def __init__(self, portal, cwd, *flags, env=None, **options):
        server = StdioServerParameters(
            command="lodemap", args=["mcp", *flags], cwd=cwd, env=os.environ | (env or {})
        )
        self.portal = portal
        self._context = portal.wrap_async_context_manager(Client(server, **options))

    def __enter__(self):
        self.client = self._context.__enter__()
        return self

    def __exit__(self, *details):
        self._context.__exit__(None, None, None)

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def call(self, tool, /, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def ask(self, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def data(self, tool, /, **arguments):
        return json.loads(self.ask(tool, **arguments))

    def refusal(self, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text
