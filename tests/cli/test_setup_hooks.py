"""The hooks that `setup` writes, in each shell that a host runs them in."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from lodemap_server.client.doctor import host_entries
from lodemap_server.client.setup import entries, hook_command, variables
from tests.cli.test_setup import PROGRAM, data, setup, tree, user  # noqa: F401
from tests.support.processes import require
from tests.support.systems import require_posix

# ruff: noqa: F811

SHELLS = {
    "sh": ["sh", "-c", "{}"],
    "powershell": ["pwsh", "-NoProfile", "-NonInteractive", "-Command", "{}"],
}
WINDOWS_PROGRAM = r"C:\Users\Jane O'Neil\bin\lodemap.exe"
WINDOWS_LINE = 'C:/Users/"Jane O\'Neil"/bin/lodemap.exe hook'
# The hooks' file of each host, for the user and for a project, and its first event.
HOOKS = {
    "claude-code": (".claude/settings.json", ".claude/settings.json", "SessionStart"),
    "codex": (".codex/hooks.json", ".codex/hooks.json", "SessionStart"),
    "cursor": (".cursor/hooks.json", ".cursor/hooks.json", "sessionStart"),
    "copilot": (".copilot/hooks/lodemap.json", ".github/hooks/lodemap.json", "sessionStart"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json", "SessionStart"),
}


@pytest.fixture
def on_windows(user, monkeypatch):
    """Only what chooses by the system's name sees this."""
    for module in entries, hook_command, host_entries, sys.modules[entries.Hooks.__module__]:
        monkeypatch.setattr(module, "sys", type("sys", (), {"platform": "win32"}))
    monkeypatch.setattr(entries, "own_command", lambda: [WINDOWS_PROGRAM])
    monkeypatch.setattr(entries, "HOME_VARIABLE", "UNSET")
    monkeypatch.setenv("APPDATA", str(user.root / "Roaming"))
    monkeypatch.setenv("LOCALAPPDATA", str(user.root / "Local"))
    return user


def handler_in(path, event):
    (listed,) = data(path)["hooks"][event]
    return listed.get("hooks", [listed])[0]


def in_shell(shell, line):
    program, *arguments, _ = SHELLS[shell]
    require(program)
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    return subprocess.run(
        [shutil.which(program), *arguments, line],
        input="event",
        env=os.environ | quiet,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("shell", SHELLS)
def test_one_line_starts_the_hook_in_any_folder_and_never_fails(shell, home, tmp_path):
    require_posix("a shell script")
    folder = tmp_path / "Jane O'Neil" / "$HOME `x` (1) & é;#’“" / "a,b@{c}"
    folder.mkdir(parents=True)
    program = folder / "lodemap"
    words = [str(program), "hook", "--home", str(folder)]
    line = hook_command.line_for(words) + hook_command.GUARD
    assert hook_command.is_ours(line) and hook_command.words_in(line) == words
    missing = in_shell(shell, line)
    assert (missing.returncode, missing.stdout) == (0, "")
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@"; cat; exit 2\n')
    program.chmod(0o755)
    done = in_shell(shell, line)
    assert (done.returncode, done.stdout.split("\n")) == (0, [*words[1:], "event"])


def test_on_windows_each_host_gets_hooks_in_a_form_that_it_can_run(on_windows):
    setup(*HOOKS)
    found = {
        name: handler_in(on_windows.root / file, event) for name, (file, _, event) in HOOKS.items()
    }
    assert {handler.pop("type") for handler in found.values()} == {"command"}
    assert found == {
        "claude-code": {"command": WINDOWS_PROGRAM, "args": ["hook"], "timeout": 10},
        "codex": {"command": WINDOWS_LINE, "timeout": 10},
        "cursor": {"command": WINDOWS_LINE, "timeout": 10},
        "copilot": {"bash": WINDOWS_LINE, "powershell": WINDOWS_LINE, "timeoutSec": 10},
        "gemini": {"command": f"{WINDOWS_LINE} ; exit 0", "timeout": 10_000},
    }
    assert "+++" not in setup(*HOOKS)
    setup("--remove")
    assert tree(on_windows) == {}


def test_a_projects_files_are_the_same_from_any_system(user, project, request):
    setup(*HOOKS, "--scope", "project")
    request.getfixturevalue("on_windows")
    assert "+++" not in setup(*HOOKS, "--scope", "project")


@pytest.mark.parametrize("name", ["claude-code", "codex", "copilot"])
@pytest.mark.parametrize(
    "line",
    [
        "lodemap hook || exit 0",
        "'/my tools/lodemap' hook",
        "/usr/bin/env 'LODEMAP_HOME=/my home' /usr/bin/python3 -P -X utf8 -m lodemap hook",
    ],
)
def test_what_the_last_release_wrote_is_updated_or_removed(user, name, line):
    file, _, event = HOOKS[name]
    key = "bash" if name == "copilot" else "command"
    handler = {"type": "command", key: line}
    earlier = json.dumps(
        {"hooks": {event: [handler if name == "copilot" else {"hooks": [handler]}]}}
    )
    user.write({file: earlier})
    setup(name, "--remove")
    assert tree(user) == {}
    user.write({file: earlier})
    setup(name)
    home = os.environ["LODEMAP_HOME"]
    assert handler_in(user.root / file, event)[key] == f"{PROGRAM} hook --home {home}"


def test_on_windows_doctor_finds_a_hook_that_needs_a_posix_shell(on_windows, project):
    handler = {"type": "command", "command": "lodemap hook || exit 0"}
    project.write(
        {".codex/hooks.json": json.dumps({"hooks": {"SessionStart": [{"hooks": [handler]}]}})}
    )
    (probe,) = host_entries.probes(str(project.root))
    assert "need a POSIX shell" in probe.finding
    setup("codex", "--scope", "project")
    assert [probe.state for probe in host_entries.probes(str(project.root))] == ["pass"]


@pytest.mark.parametrize("root", [["--root", r"D:\my app"], [r"--root=D:\my app"]])
def test_a_root_among_a_hooks_arguments_stays(on_windows, root):
    handler = {"type": "command", "command": r"C:\old place\lodemap.EXE", "args": ["hook", *root]}
    file, _, event = HOOKS["claude-code"]
    on_windows.write({file: json.dumps({"hooks": {event: [{"hooks": [handler]}]}})})
    setup("claude-code")
    assert handler_in(on_windows.root / file, event) == handler | {"command": WINDOWS_PROGRAM}


def test_claude_desktop_from_an_msix_package_is_found(on_windows):
    folder = "Local/Packages/Claude_abc123/LocalCache/Roaming/Claude"
    (on_windows.root / folder).mkdir(parents=True)
    setup()
    assert list(tree(on_windows)) == [f"{folder}/claude_desktop_config.json"]


@pytest.mark.parametrize(("system", "folder"), [("darwin", ".config"), ("linux", "moved")])
def test_zed_follows_xdg_config_home_but_not_on_macos(user, monkeypatch, system, folder):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(user.root / "moved"))
    monkeypatch.setattr("sys.platform", system)
    setup("zed")
    assert list(tree(user)) == [f"{folder}/zed/settings.json"]


def test_codex_is_asked_for_the_variables_that_tests_need(user):
    entry = '[mcp_servers.lodemap]\ncommand = "lodemap"\nargs = ["mcp"]\n'
    user.write({".codex/config.toml": entry})
    assert "no `env_vars`" in next(host_entries.probes("")).finding
    user.write({".codex/config.toml": entry + 'env_vars = [{ name = "MINE" }, "JAVA_HOME"]\n'})
    setup("codex")
    names = data(user.root / ".codex/config.toml")["mcp_servers"]["lodemap"]["env_vars"]
    assert (
        names[:2] == [{"name": "MINE"}, "JAVA_HOME"] and len(names) == len(variables.FORWARDED) + 1
    )
    assert {"PYTHONPATH", "DJANGO_SETTINGS_MODULE", "HTTPS_PROXY"} <= set(names[1:])


def test_of_opencodes_two_places_the_one_that_wins_is_updated_and_both_are_cleared(user):
    entry = {"lodemap": {"type": "local", "command": ["old", "mcp"]}}
    file = ".config/opencode/opencode.json"
    user.write({file: json.dumps({"mcp": {**entry, "servers": entry}})})
    setup("opencode")
    assert data(user.root / file)["mcp"]["servers"]["lodemap"]["command"][0] == PROGRAM
    setup("opencode", "--remove")
    assert b"lodemap" not in tree(user).get(file, b"")


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_hooks_that_leave_no_episodes_are_found_and_brought_up_to_date(user, name):
    setup(name)
    file = user.root / HOOKS[name][0]
    current = data(file)
    earlier = {event: hooks for event, hooks in current["hooks"].items() if "Post" not in event}
    file.write_text(json.dumps({"hooks": earlier}))
    assert [p.effect for p in host_entries.probes("")] == ["conversations leave no episodes"]
    setup(name)
    assert data(file) == current
