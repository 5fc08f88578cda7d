"""Past each limit comes a refusal. No process may use over 1.5 GB, or 30 seconds of a core."""

import os

import pytest

from lodemap_server.transport import wire
from tests.support.processes import require
from tests.support.systems import require_linux

DEEP = 20_000


@pytest.fixture
def capped(shop, start_through, agent_in):
    require_linux("limits on a process")
    require("prlimit")
    start_through("prlimit", f"--data={1500 << 20}", "--cpu=30")
    agent = agent_in(shop.root, "--format", "json")
    daemon = agent.data("status")["pid"]
    yield agent
    assert agent.data("status")["pid"] == daemon


def test_requests(capped):
    call, edit = {"tool": "outline"}, {"target": "f", "place": "delete"}
    for tool, arguments, cause in [
        ("search", {"query": "x" * 8_000_001}, "the request is over 8000000 bytes"),
        ("search", {"query": "x" * 2001, "mode": "regex"}, "2000"),
        ("search", {"query": "x" * 20_001}, "20000"),
        ("context", {"query": "x " * 10_001}, "20000"),
        ("recall", {"query": "x " * 4001}, "8000"),
        ("brief", {"task": "x " * 4001}, "8000"),
        ("definition", {"target": "x" * 4097}, "over 4096 characters"),
        ("outline", {"root": "x" * 1_000_000}, "bad `root`"),
        ("read", {"targets": ["f"] * 101}, "from 1 to 100 targets"),
        ("batch", {"calls": [call] * 21}, "from 1 to 20 calls"),
        ("batch", {"calls": [call] * 100_000}, "from 1 to 20 calls"),
        ("batch", {"calls": "[" * DEEP}, "bad `calls`"),
        ("edit", {"edits": [edit] * 201}, "200"),
        ("remember", {"text": "x" * 20_001}, "20000"),
        ("remember", {"text": "x " * 3_000_000}, "20000"),
        ("remember", {"texts": ["x"] * 1001}, "1000"),
        ("remember", {"text": "x", "anchors": ["f"] * 21}, "20"),
    ]:
        refusal = capped.refusal(tool, **arguments)
        assert cause in refusal.replace(",", "") and len(refusal) < 600, (tool, refusal[:600])
    assert len(capped.data("batch", calls=[call] * 20)["results"]) == 20
    assert capped.data("remember", text="x" * 20_000)["ids"][0]


def test_files(shop, capped):
    shop.write(
        {
            "largest.py": b"def largest(): ...\n".ljust(2_000_000, b"#"),
            "huge.py": "",
            "brackets.py": f"def before(): ...\nx = {'[' * DEEP}{']' * DEEP}\n",
            "blocks.c": f"void blocks() {'{' * DEEP}{'}' * DEEP}\n",
            "open.rs": f"fn open() {'{(' * DEEP}\n",
            "chain.ts": "export const chain = a" + "\n.b()" * DEEP,
            "/".join(["d"] * 300) + "/deep.py": "def deep(): ...",
            "tsconfig.json": "[" * DEEP,
            "package.json": '{"a":' * DEEP,
            "pyproject.toml": "a = " + "[" * DEEP,
            ".lodemap.toml": "ignore = " + "[" * DEEP,
            ".lodemap/notes/deep.md": f"---\ntags: {'[' * 9000}\n---\nText",
        }
    )
    os.truncate(shop.root / "huge.py", 50 << 30)
    assert shop.run("index").returncode == 0
    assert "max_file_bytes" in capped.refusal("read", targets=["huge.py"])
    for name in "f", "largest", "deep":
        assert capped.data("definition", target=name)["total"] == 1
    status = capped.data("status")
    assert ".lodemap.toml is not used" in status["warnings"][0]
    assert "nested too deeply" in status["problems"]["brackets.py"]
    assert capped.data("references", target="f")["total"] == 2
    for tool, arguments in ("impact", {"targets": ["f"]}), ("recall", {}), ("brief", {}):
        capped.data(tool, **arguments)


def test_an_answer_or_a_buffer_that_no_frame_holds(shop, monkeypatch):
    shop.write({"long.txt": "word " * 2000}).answer("index")
    monkeypatch.setattr(wire, "LARGEST", 5000)
    shop.client.set_buffer(wire.Buffer("a.py", b"#" * 6000, True))
    assert "the answer is over 5000 bytes; ask for less" in shop.refusal(
        "read", targets=["long.txt"], max_chars=99_999
    )
    assert shop.names() == {"f"}


def test_a_buffer_past_the_size_cap_is_named(project):
    project.write({"a.py": "def f(): ...\n", ".lodemap.toml": "max_file_bytes = 1000\n"})
    project.client.set_buffer(wire.Buffer("a.py", b"\n" * 2000 + b"def f(): ...\n", True))
    assert "a.py is over max_file_bytes" in project.ask("definition", target="f")
    project.client.set_buffer(wire.Buffer("a.py"))
    assert project.ask("definition", target="f") == "a.py:1 def f()"
