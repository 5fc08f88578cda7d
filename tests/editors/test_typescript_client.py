"""The official TypeScript MCP client, which most hosts are built on."""

import json
import subprocess
from pathlib import Path

import pytest

from lodemap_server.api.catalog import TOOLS
from tests.editors.shop import require_packages
from tests.support.processes import require

CLIENT = Path(__file__).parent / "mcp_client"


@pytest.mark.parametrize(
    ("kind", "revision"), [("handshake", "2025-11-25"), ("stateless", "2026-07-28"), ("v1", None)]
)
def test_lists_and_calls_the_tools(shop, kind, revision):
    require("node")
    require_packages(CLIENT)
    calls = [
        ["references", {"target": "Cart.total"}],
        ["definition", {"target": "Crat"}],
        ["remember", {"text": "Totals are in cents.", "anchors": ["Cart.total"]}],
        ["recall", {"query": "cents"}],
    ]
    command = ["node", CLIENT / "client.js", kind, json.dumps(calls)]
    seen = json.loads(subprocess.check_output(command, cwd=shop.root))

    assert seen.get("revision") == revision
    assert "`context`" in seen["instructions"]
    read_only = {tool["name"]: tool["annotations"]["readOnlyHint"] for tool in seen["tools"]}
    assert read_only == {tool.name: tool.read_only for tool in TOOLS}
    assert [bool(result.get("isError")) for result in seen["results"]] == [
        False,
        True,
        False,
        False,
    ]
    uses, refusal, _, notes = (result["content"][0]["text"] for result in seen["results"])
    assert uses == "1 use\napp.py:5 checkout"
    assert "Cart" in refusal
    assert "Totals are in cents." in notes
