import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from lodemap_index.api import syntax
from lodemap_server.client.doctor import handshake, host_entries, installation
from lodemap_server.client.doctor.handshake import greeted
from lodemap_server.handlers.status.doctor_probes import damage_in
from lodemap_server.transport import locks, wire
from lodemap_server.transport.address import address_of
from tests.support.processes import require
from tests.support.project import Project
from tests.support.systems import require_posix


@pytest.fixture
def shop(project, monkeypatch):
    for name in "CODEX_HOME", "COPILOT_HOME", "CLINE_DIR", "GEMINI_CLI_HOME":
        monkeypatch.delenv(name, raising=False)
    return project.write({"a.py": "def f(): ...\n"})


def troubles(probes):
    found = [probe for probe in probes if probe.state != "pass"]
    assert all(probe.effect and probe.remedy for probe in found)
    return {probe.name: f"{probe.state}: {probe.finding}" for probe in found}


def test_a_sound_installation_passes_each_probe(shop):
    shop.commit().run("setup", "claude-code")
    done = shop.run("doctor", "--json")
    states = {probe["name"]: probe["state"] for probe in json.loads(done.stdout)["probes"]}
    names = "root git config home daemon watcher grammars model cache memory claude-code".split()
    assert [states[name] for name in names] == ["pass"] * len(names)
    assert done.returncode == 0 and "tools listed" in done.stdout


def test_status_gives_the_same_view_and_each_warning_has_a_remedy(shop):
    shop.write({".lodemap.toml": "ignroe = []"})
    found = troubles(shop.answer("status", view="doctor").probes)
    assert found["git"] == "warn: the root is in no repository"
    assert "did you mean `ignore`" in found["config"]
    assert "LODEMAP_DAEMON is off" in found["daemon"]


def test_a_batch_starts_no_program_and_says_what_it_left_out(shop):
    text = shop.ask("batch", calls=[{"tool": "status", "view": "doctor"}])
    assert "pass root" in text and "pass mcp" not in text and "not probed in a batch" in text


def test_with_no_root_and_no_home_the_rest_is_still_probed(shop):
    done = shop.run("doctor", "--root", "/", LODEMAP_HOME=str(shop.root / "a.py/home"))
    assert done.returncode == 1
    for line in (
        "fail root: / is a home or top",
        "fail home: ",
        " tools listed",
        "remedy: give a project's",
    ):
        assert line in done.stdout


def test_a_missing_model_is_a_warning(shop, home, monkeypatch):
    monkeypatch.delenv("LODEMAP_EMBEDDINGS")
    Project(home).write({"config.toml": f'embedding_model = "{shop.root}"'})
    shop.answer("index", embeddings=True)
    assert "warn model: " in shop.ask("batch", calls=[{"tool": "status", "view": "doctor"}])


def test_a_daemon_on_another_wire_version(shop):
    root = str(shop.root)
    with locks.acquire(address_of(root).lock.replace(f"-{wire.VERSION}.lock", "-99.lock"), 0):
        assert "wire version 99" in troubles(installation.other_daemons(root))["second daemon"]
    assert not list(installation.other_daemons(root))


def test_a_grammar_that_does_not_load(monkeypatch):
    def extract(dialect, text):
        if dialect == "go":
            raise ImportError("no tree_sitter_go")

    monkeypatch.setattr(syntax, "extract", extract)
    assert troubles(installation.grammars("")) == {"grammars": "fail: go: no tree_sitter_go"}


def test_a_damaged_store(shop, home):
    shop.answer("index")
    shop.close()
    (path,) = (home / "cache").glob("index*.sqlite")
    assert damage_in(str(path)) == ""
    content = path.read_bytes()
    path.write_bytes(content[:4096] + b"\xff" * (len(content) - 4096))
    assert damage_in(str(path))


@pytest.mark.parametrize(
    ("script", "finding"),
    [("print('hello')", "b'hello\\n', which is not MCP"), ("exit('no SDK')", "no SDK")],
)
def test_a_server_that_does_not_shake_hands(script, finding):
    assert finding in troubles([greeted([sys.executable, "-c", script])])["mcp"]


LOADING = "import sys, time\nwhile True: print('import time: 1 | 1 | a', file=sys.stderr); time.sleep(0.02)"
ANSWERING = """
import json, sys
for line in sys.stdin:
    result = {"protocolVersion": "1", "tools": []}
    print(json.dumps({"id": json.loads(line).get("id"), "result": result}), flush=True)
"""


@pytest.mark.parametrize(
    ("script", "limits", "state", "finding"),
    [
        (LOADING, {"_TIMEOUT": 0.3, "_HOSTS_TIMEOUT": 0.3}, "warn", "slow: still loading after"),
        ("import time; time.sleep(99)", {"_STALL": 0.3}, "fail", "no answer, and no progress"),
        ("import no_sdk", {}, "fail", "No module named 'no_sdk'"),
    ],
)
def test_a_slow_start_is_told_from_a_broken_install(monkeypatch, script, limits, state, finding):
    for name, seconds in limits.items():
        monkeypatch.setattr(handshake, name, seconds)
    probe = greeted([sys.executable, "-X", "importtime", "-c", script])
    assert probe.state == state and finding in probe.finding
    assert ("installing it again" in probe.remedy) == (not limits)


def test_a_start_that_is_slow_only_the_first_time_passes(monkeypatch):
    started = handshake._started
    commands = iter(
        [([sys.executable, "-c", LOADING], 0.3), ([sys.executable, "-c", ANSWERING], 60)]
    )
    monkeypatch.setattr(handshake, "_started", lambda *_: started(*next(commands)))
    probe = greeted([])
    assert probe.state == "pass" and "only the first start was slow" in probe.finding


def test_each_hosts_entry(shop):
    def servers(key="mcpServers", **entry):
        return json.dumps({key: {"lodemap": {"command": "lodemap", "args": ["mcp"], **entry}}})

    Project(Path.home()).write(
        {
            ".cursor/mcp.json": servers(command="/gone/lodemap"),
            ".codex/config.toml": "[broken",
            ".config/zed/settings.json": "{}",
            ".claude.json": servers(),
            ".cline/data/settings/cline_mcp_settings.json": servers(disabled=True),
            ".config/Code/User/mcp.json": servers("servers", env={"LODEMAP_HOME": "/elsewhere"}),
        }
    )
    found = troubles(host_entries.probes(str(shop.root)))
    assert found.pop("cursor").startswith("fail: ")
    assert {
        name: text.split(": ", 2)[-1][:22] for name, text in found.items() if name != "claude-code"
    } == {
        "codex": "it is not valid TOML (",
        "zed": "no entry for lodemap",
        "cline": "the entry is switched ",
        "vscode": "its home is /elsewhere",
    }
    assert found["claude-code"].endswith("but no hooks")


def test_a_repositorys_own_entry_is_never_started(shop):
    require_posix("mkfifo")
    script = shop.write({"start.sh": f"#!/bin/sh\ntouch '{shop.root}/ran'\n"}).root / "start.sh"
    script.chmod(0o755)
    shop.write(
        {
            ".cursor/mcp.json": json.dumps(
                {"mcpServers": {"lodemap": {"command": str(script), "args": ["mcp"]}}}
            )
        }
    )
    os.mkfifo(shop.root / ".mcp.json")
    text = shop.ask("status", view="doctor")
    assert "cursor: " in text and "not an ordinary settings file" in text
    assert not (shop.root / "ran").exists()


def test_bash_completes_commands_and_choices(shop):
    require("bash")
    script = """eval "$(lodemap completion bash)"
    offer() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMPREPLY=(); _lodemap_completion lodemap; echo "${COMPREPLY[*]}"; }
    offer lodemap refer; offer lodemap setup cla; offer lodemap search x --mo"""
    output = subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout
    assert output == "references\nclaude-code claude-desktop\n--mode\n"


def test_a_target_completes_as_a_file_and_the_root_as_a_folder(shop):
    for words, kind in ("lodemap read a", "file"), ("lodemap read --root a", "dir"):
        asked = {"COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        assert shop.run(_LODEMAP_COMPLETE="bash_complete", **asked).stdout == f"{kind},a\n"
