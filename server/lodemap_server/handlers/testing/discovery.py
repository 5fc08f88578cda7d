"""The tests that an editor's test explorer lists."""

from lodemap_base.errors import Refusal
from lodemap_server.api.discovery import Discovered, DiscoveredRequest
from lodemap_server.handlers.call import Call


def discover(call: Call, request: DiscoveredRequest) -> Discovered:
    raise Refusal("not built yet")
