import asyncio
import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from mcp import types

from tests.support.processes import daemons, freeze, is_gone, wait_until
from tests.support.systems import require_posix


@pytest.fixture
def shop(project):
    return project.write({"a.py": "def f(): ...\n", "b.py": 'from a import f\nf({"a":1})\n'})


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_answers_are_text_alone_in_both_eras(shop, agent_in, mode):
    result = agent_in(shop.root, mode=mode).call("references", target="f")
    assert [part.text for part in result.content] == ["2 uses\nb.py\n 1 import\n 2"]
    assert result.structured_content is None


def test_the_tool_list_is_flat_typed_truthful_and_small(shop, agent_in):
    agent = agent_in(shop.root)
    tools = agent.tools()
    writing = {name for name, tool in tools.items() if not tool.annotations.read_only_hint}
    assert writing == {"edit", "check", "remember", "feedback", "finish", "maintain"}
    assert [name for name, tool in tools.items() if tool.annotations.open_world_hint] == ["check"]
    for tool in tools.values():
        assert tool.description and tool.output_schema is None
        assert "root" in tool.input_schema["properties"]
        for schema in tool.input_schema["properties"].values():
            assert schema["type"] in ("string", "integer", "number", "boolean", "array")
            assert schema.keys() <= {"type", "description", "items", "enum", "default"}
    assert tools["read"].meta == {"anthropic/alwaysLoad": True}
    assert len(agent.client.instructions) < 2048 and "`context`" in agent.client.instructions[:512]


def test_arguments_are_coerced_or_refused_and_the_server_lives(shop, agent_in):
    agent = agent_in(shop.root, "--format", "json")
    for targets in '["f"]', "f":
        assert (
            agent.data("read", targets=targets, context="0", unsaved="false")["passages"][0]["line"]
            == 1
        )
    assert agent.data("search", query='{"a":1}', limit="5", kind=None)["hits"][0]["path"] == "b.py"
    for tool, arguments, cause in [
        ("search", {"query": "f", "limt": 1}, "unknown argument 'limt'; did you mean `limit`?"),
        ("search", {}, "`query` is missing"),
        ("search", {"query": "f", "limit": 0}, "bad `limit` '0'"),
        ("search", {"query": "f", "limit": 10**30}, "too large"),
        ("search", {"query": "f", "mode": "fuzzy"}, "choose from auto"),
        ("search", {"query": ["f"]}, "bad `query`"),
        ("read", {"targets": []}, "give from 1 to 100 targets"),
        ("read", {"targets": ["f"], "root": 3}, "bad `root`"),
        ("serch", {}, "no tool 'serch'; try search"),
    ]:
        assert cause in agent.refusal(tool, **arguments)
    assert agent.data("definition", target="f")["total"] == 1


def test_a_call_may_name_a_worktree_but_no_other_folder(shop, agent_in, new_project, tmp_path):
    shop.commit().git("worktree", "add", "-q", str(tmp_path / "tree"))
    (tmp_path / "tree/a.py").write_text("\ndef f(): ...\n")
    agent = agent_in(shop.root)
    assert agent.ask("definition", target="f", root=str(tmp_path / "tree")) == "a.py:2 def f()"
    assert agent.ask("definition", target="f", root=".") == "a.py:1 def f()"
    for other in new_project("other").commit().root, tmp_path:
        assert "root" in agent.refusal("outline", root=str(other))


def test_started_nowhere_it_asks_for_a_root(shop, agent_in, home):
    for cwd in "/", os.environ["HOME"]:
        agent = agent_in(cwd)
        assert "give a project's folder as the root" in agent.refusal("status")
    assert not daemons(home)
    assert agent.ask("definition", target="f", root=str(shop.root)) == "a.py:1 def f()"


@pytest.mark.filterwarnings("ignore:.*roots")
def test_the_root_comes_from_a_flag_the_host_or_the_client(shop, agent_in):
    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=shop.root.as_uri())])

    for agent in (
        agent_in("/", "--root", str(shop.root)),
        agent_in("/", env={"CLAUDE_PROJECT_DIR": str(shop.root)}),
        agent_in("/", mode="legacy", list_roots_callback=roots),
    ):
        assert agent.ask("definition", target="f") == "a.py:1 def f()"


def test_the_handshake_does_not_wait_for_the_index_and_a_call_can_be_cancelled(
    shop, agent_in, home
):
    require_posix("SIGSTOP")
    shop.run("index")
    (daemon,) = daemons(home)
    freeze(daemon)
    try:
        agent = agent_in(shop.root)
        assert agent.tools()
        with pytest.raises(TimeoutError):
            agent.portal.call(lambda: asyncio.wait_for(agent.client.call_tool("status"), 0.3))
    finally:
        daemon.send_signal(signal.SIGCONT)
    assert agent.ask("definition", target="f") == "a.py:1 def f()"
    daemon.kill()
    assert agent.ask("definition", target="f") == "a.py:1 def f()"


def test_output_is_protocol_only_and_utf8_in_any_locale(shop):
    shop.write({"c.py": "def größe(): ...\n"})
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    call = {"name": "definition", "arguments": {"target": "größe"}}
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with subprocess.Popen(
        ["lodemap", "mcp"], cwd=shop.root, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        for number, (method, params) in enumerate([("initialize", hello), ("tools/call", call)]):
            message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            server.stdin.write(json.dumps(message, ensure_ascii=False).encode() + b"\n")
            server.stdin.flush()
            reply = json.loads(server.stdout.readline())
        assert reply["result"]["content"][0]["text"] == "c.py:1 def größe()"
        assert server.communicate()[0] == b""
        assert server.returncode == 0


def test_it_leaves_when_its_parent_dies_though_its_input_stays_open(shop):
    host = "import subprocess; print(subprocess.Popen(['lodemap', 'mcp']).pid, flush=True); __import__('time').sleep(99)"
    with subprocess.Popen(
        [sys.executable, "-c", host], cwd=shop.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as parent:
        server = psutil.Process(int(parent.stdout.readline()))
        parent.stdin.write(b'{"jsonrpc":"2.0","id":1,"method":"ping"}\n')
        parent.stdin.flush()
        parent.stdout.readline()
        parent.kill()
        wait_until(lambda: is_gone(server))


def test_the_lists_fit_their_budgets_and_batch_reaches_what_core_hides(shop, agent_in):
    def size(agent):
        tools = [
            tool.model_dump(by_alias=True, exclude_none=True) for tool in agent.tools().values()
        ]
        return len(json.dumps(tools)) + len(agent.client.instructions)

    core = agent_in(shop.root, "--tools", "core")
    assert size(core) <= 5000
    assert size(agent_in(shop.root)) <= 14_000
    assert "use `batch`" in core.refusal("graph", target="f")
    assert "b.py:2" in core.ask("batch", calls=[{"tool": "graph", "arguments": {"target": "f"}}])
