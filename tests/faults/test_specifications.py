"""Clauses of LSP 3.17, MCP and JSON-RPC that everyday clients do not exercise."""

import json
import subprocess

from lsprotocol import types

from tests.lsp.test_protocol import Raw


def test_lsp_lifecycle_and_errors(shop):
    raw = Raw(shop.root)
    with raw.process:
        opened = {"uri": (shop.root / "a.py").as_uri(), "languageId": "", "version": 1, "text": ""}
        raw.send({"method": "textDocument/didOpen", "params": {"textDocument": opened}})
        raw.request("initialize", {"capabilities": {}})
        assert raw.request("initialize", {"capabilities": {}})["error"]["code"] == -32600
        raw.send({"method": "$/unknown"})
        assert raw.request("$/unknown", {})["error"]["code"] == -32601
        assert raw.request("workspace/symbol", {"query": "f"})["result"], "an early notice counted"
        unknown = {"command": "no.such", "arguments": []}
        assert raw.request("workspace/executeCommand", unknown)["error"]["code"] == -32602
        raw.send(b"{not json")
        reply = {}
        while "id" not in reply:
            headers = list(iter(raw.process.stdout.readline, b"\r\n"))
            reply = json.loads(raw.process.stdout.read(int(headers[0].split()[1])))
        assert (reply["id"], reply["error"]["code"]) == (None, -32700)
        assert raw.request("shutdown", None) == {"jsonrpc": "2.0", "id": "shutdown", "result": None}
        raw.send({"method": "exit"})
        assert raw.process.wait(30) == 0


def test_lsp_gives_a_plain_client_only_what_it_knows(shop, editor_on):
    file = shop.write({"a.rs": "// NOTE: why\nstruct S;\nimpl S {}\n"}).root / "a.rs"
    editor = editor_on(shop.root, capabilities=types.ClientCapabilities())
    editor.open(file)
    assert {each.kind for each in (*editor.outline(file), *editor.symbols("S"))} == {
        types.SymbolKind.Class
    }
    place, context = types.Position(0, 4), types.CodeActionContext(diagnostics=[])
    actions = editor._send(
        editor.request, "codeAction", file, range=types.Range(place, place), context=context
    )
    assert actions and all(isinstance(action, types.Command) for action in actions)

    editor.open(file := shop.root / "b.py", "from a import f\rf\r\n\rf")
    assert editor.references(file, 1, 999) == [(file, 0, 14), (file, 1, 0), (file, 3, 0)]
    assert editor.definition(file, 2**31 - 1, 2**31 - 1) == []


def test_mcp_negotiation_and_errors(shop):
    command, pipe = ["lodemap", "mcp"], subprocess.PIPE
    with subprocess.Popen(command, cwd=shop.root, stdin=pipe, stdout=pipe) as server:

        def request(method, **params):
            message = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            server.stdin.write(json.dumps(message).encode() + b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())

        client = {"name": "test", "version": "1"}
        hello = request("initialize", protocolVersion="1999", capabilities={}, clientInfo=client)
        assert hello["result"]["protocolVersion"] > "2025"
        assert "tools" in hello["result"]["capabilities"]
        assert request("ping")["result"] == {}
        assert request("no/such")["error"]["code"] == -32601
        assert request("tools/list", cursor="x")["error"]["code"] == -32602
        assert request("tools/call", arguments={})["error"]["code"] == -32602
        for root in "~\0", "\0":
            assert request("tools/call", name="outline", arguments={"root": root})["result"][
                "isError"
            ]
        assert server.communicate()[0] == b"" and server.returncode == 0
