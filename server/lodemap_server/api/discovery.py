"""The tests that an editor's test explorer lists."""

from lodemap_server.api.operation import Answer, Operation, Request


class DiscoveredRequest(Request):
    path: str


class Discovered(Answer):
    pass


DISCOVER = Operation("editor.discover", DiscoveredRequest, Discovered)
