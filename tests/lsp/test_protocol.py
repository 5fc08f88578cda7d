import asyncio
import json
import signal
import subprocess

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.exceptions import JsonRpcRequestCancelled

from tests.support.processes import daemons, freeze, wait_until
from tests.support.systems import require_posix


@pytest.fixture
def file(project):
    return project.write({"a.py": "class A:\n    def f(self): ...\n"}).root / "a.py"


@pytest_lsp.fixture(
    config=pytest_lsp.ClientServerConfig(server_command=["lodemap", "lsp", "--stdio"])
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    yield
    await lsp_client.shutdown_session()


@pytest.mark.parametrize("name", ["visual-studio-code", "neovim", "emacs"])
async def test_real_editors_capabilities(file, client, name):
    hello = types.InitializeParams(
        capabilities=pytest_lsp.client_capabilities(name), root_uri=file.parent.as_uri()
    )
    await client.initialize_session(hello)
    document = types.TextDocumentIdentifier(uri=file.as_uri())
    (symbol,) = await client.text_document_document_symbol_async(
        types.DocumentSymbolParams(text_document=document)
    )
    assert [child.name for child in symbol.children] == ["f"]


def test_indexing_reports_progress(file, editor_on):
    reports = editor_on(file.parent).client.progress_reports

    def kinds():
        return [report.kind for values in list(reports.values()) for report in values]

    wait_until(lambda: "end" in kinds())
    assert kinds()[0] == "begin"


def test_a_client_without_capabilities_gets_no_requests_and_plain_answers(file, editor_on):
    editor = editor_on(file.parent, capabilities=types.ClientCapabilities())
    assert [(s.container_name, s.name) for s in editor.outline(file)] == [(None, "A"), ("A", "f")]
    assert editor.at("hover", file, 0, 6).contents == types.MarkupContent(
        kind="plaintext", value="class A"
    )
    assert not editor.client.progress_reports


def test_a_title_keeps_its_dots_as_a_workspace_symbol(project, editor_on):
    editor = editor_on(project.write({"a.md": "# Loading 1.2...\n"}).root)
    assert [symbol.name for symbol in editor.symbols("Loading")] == ["Loading 1.2..."]


def test_a_request_can_be_cancelled(file, editor_on, home):
    require_posix("SIGSTOP")
    editor = editor_on(file.parent)
    editor.outline(file)
    (daemon,) = daemons(home)

    async def cancelled():
        protocol = editor.client.protocol
        pending = protocol.send_request(
            types.WORKSPACE_SYMBOL, types.WorkspaceSymbolParams(query="A"), msg_id=77
        )
        protocol.notify(types.CANCEL_REQUEST, types.CancelParams(id=77))
        await asyncio.wrap_future(pending)

    freeze(daemon)
    try:
        with pytest.raises(JsonRpcRequestCancelled):
            editor.portal.call(cancelled)
    finally:
        daemon.send_signal(signal.SIGCONT)
    assert editor.symbols("A")


def test_bad_settings_and_a_bad_root_are_shown_once(project, file, editor_on):
    project.write({".lodemap.toml": "colour = 1"})
    editor = editor_on(file.parent, "file:///")
    for _ in range(2):
        editor.outline(file)
    first, second = (message.message for message in editor.client.messages)
    assert "/ is a home or top folder" in first and "unknown key 'colour'" in second


class Raw:
    """Sends what no well-made client would."""

    def __init__(self, root):
        self.process = subprocess.Popen(
            ["lodemap", "lsp"], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def send(self, body):
        body = body if isinstance(body, bytes) else json.dumps({"jsonrpc": "2.0", **body}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def request(self, method, params):
        self.send({"id": method, "method": method, "params": params})
        while True:
            headers = list(iter(self.process.stdout.readline, b"\r\n"))
            message = json.loads(self.process.stdout.read(int(headers[0].split()[1])))
            if message.get("id") == method:
                return message


def test_bad_messages_get_errors_and_the_server_lives(file):
    raw = Raw(file.parent)
    with raw.process:
        assert raw.request("workspace/symbol", {"query": "A"})["error"]["code"] == -32002
        newer = {"textDocument": {"hover": {"contentFormat": ["html"]}}}
        assert "result" in raw.request("initialize", {"capabilities": newer, "trace": "compact"})
        raw.send(b"{not json")
        assert raw.request("textDocument/definition", {"position": 5})["error"]["code"] == -32602
        assert raw.request("no/such", {})["error"]["code"] == -32601
        assert raw.request("workspace/symbol", {"query": "\ud83d"})["result"] == []
        assert raw.request("workspace/symbol", {"query": "A"})["result"][0]["name"] == "A"
        raw.request("shutdown", None)
        assert raw.request("workspace/symbol", {"query": "A"})["error"]["code"] == -32600
        raw.send({"method": "exit"})
        assert raw.process.wait(30) == 0


def test_it_leaves_when_its_input_closes(file):
    raw = Raw(file.parent)
    with raw.process:
        raw.request("initialize", {"capabilities": {}})
        raw.send({"method": "initialized", "params": {}})
        raw.process.stdin.close()
        assert raw.process.wait(30) == 1
