import json
import os
import re
import shlex
import shutil
import stat
import subprocess
import sysconfig
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from lodemap.main import lodemap
from lodemap_base import jsonc
from lodemap_server.client.doctor.handshake import greeted
from lodemap_server.client.setup import changes
from lodemap_server.client.setup.hosts import NAMES, hosts
from tests.support.processes import wait_until
from tests.support.project import Project
from tests.support.systems import require_posix

PROGRAM = os.path.join(sysconfig.get_path("scripts"), "lodemap")
# As each host's documentation has them: the user's file, the project's, and the key in both.
SERVERS = {
    "claude-code": (".claude.json", ".mcp.json", "mcpServers"),
    "codex": (".codex/config.toml", ".codex/config.toml", "mcp_servers"),
    "cursor": (".cursor/mcp.json", ".cursor/mcp.json", "mcpServers"),
    "windsurf": (".config/devin/mcp_config.json", ".devin/mcp_config.json", "mcpServers"),
    "cline": (".cline/data/settings/cline_mcp_settings.json", None, "mcpServers"),
    "opencode": (".config/opencode/opencode.json", "opencode.json", "mcp"),
    "zed": (".config/zed/settings.json", ".zed/settings.json", "context_servers"),
    "vscode": (".config/Code/User/mcp.json", ".vscode/mcp.json", "servers"),
    "copilot": (".copilot/mcp-config.json", ".github/mcp.json", "mcpServers"),
    "claude-desktop": (".config/Claude/claude_desktop_config.json", None, "mcpServers"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json", "mcpServers"),
}


@pytest.fixture
def user(project, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.chdir(project.root)
    for name in "CODEX_HOME", "COPILOT_HOME", "CLINE_DIR", "GEMINI_CLI_HOME":
        monkeypatch.delenv(name, raising=False)
    return Project(Path.home())


def setup(*arguments, status=0):
    result = CliRunner().invoke(lodemap, ["setup", *arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def tree(place):
    return {
        str(p.relative_to(place.root)): p.read_bytes() for p in place.root.rglob("*") if p.is_file()
    }


def data(path):
    return (tomllib.loads if path.suffix == ".toml" else jsonc.parse)(path.read_text())


def words(entry):
    return (
        entry["command"]
        if isinstance(entry["command"], list)
        else [entry["command"], *entry["args"]]
    )


def test_the_table_here_has_every_host():
    assert tuple(SERVERS) == NAMES == tuple(host.name for host in hosts(""))


@pytest.mark.parametrize(
    ("name", "scope"),
    [(n, s) for n in NAMES for s in ("user", "project") if s == "user" or SERVERS[n][1]],
)
def test_each_host_gets_an_entry_once_and_loses_it_again(name, scope, user, project):
    *files, key = SERVERS[name]
    place, file = (user, files[0]) if scope == "user" else (project, files[1])
    other = {"command": "other"}
    text = f'// mine\n{{\n  "{key}": {{\n    "other": {json.dumps(other)} // theirs\n  }}\n}}\n'
    place.write({file: f'# mine\n[{key}.other]\ncommand = "other"' if name == "codex" else text})
    before = tree(user), tree(project)

    assert f"+++ {place.root / file}" in setup(name, "--scope", scope, "--dry-run")
    assert (tree(user), tree(project)) == before

    setup(name, "--scope", scope)
    servers = data(place.root / file)[key]
    assert words(servers["lodemap"])[:2] == [PROGRAM if scope == "user" else "lodemap", "mcp"]
    assert servers["other"] == other and "mine" in (place.root / file).read_text()
    after = tree(user), tree(project)
    assert after[scope == "user"] == before[scope == "user"]

    assert "+++" not in setup(name, "--scope", scope)
    assert (tree(user), tree(project)) == after

    setup(name, "--scope", scope, "--remove")
    assert (tree(user), tree(project)) == before


def test_what_setup_writes_starts_a_server_and_a_hook_without_a_path(user, project, tmp_path):
    link = tmp_path / "my $tools" / "lodemap"
    link.parent.mkdir()
    link.symlink_to(PROGRAM)
    subprocess.run([link, "setup", "claude-code"], check=True, capture_output=True)
    entry = data(user.root / ".claude.json")["mcpServers"]["lodemap"]
    assert entry["command"] == str(link) and entry["env"] == {
        "LODEMAP_HOME": os.environ["LODEMAP_HOME"]
    }
    assert "tools listed" in greeted(words(entry)).finding

    project.write({"cart.py": "def add_item(): ...\n"}).commit().run("index")
    (group,) = data(user.root / ".claude/settings.json")["hooks"]["UserPromptSubmit"]
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "who calls add_item?"}
    command = [shutil.which("sh"), "-c", group["hooks"][0]["command"]]
    given = {"input": json.dumps(event).encode(), "env": os.environ | {"PATH": ""}}
    del given["env"]["LODEMAP_HOME"]  # As in a host that was started from a desktop.
    assert b"cart.py:1" in wait_until(lambda: subprocess.check_output(command, **given))
    assert not (user.root / ".lodemap").exists()


def test_a_projects_hook_does_not_fail_where_lodemap_is_missing(user, project):
    setup("copilot", "claude-code", "--scope", "project")
    (group,) = data(project.root / ".claude/settings.json")["hooks"]["PreToolUse"]
    assert (
        subprocess.run(
            [shutil.which("sh"), "-c", group["hooks"][0]["command"]], env={"PATH": "/nowhere"}
        ).returncode
        == 0
    )
    theirs = data(project.root / ".github/hooks/lodemap.json")
    assert theirs["version"] == 1 and "preToolUse" not in theirs["hooks"]
    setup("--scope", "project", "--remove")
    assert list(project.root.iterdir()) == []


def test_with_no_host_named_each_installed_one_is_set_up(user):
    assert "no host was detected" in setup(status=1)
    for folder in ".cursor", ".codeium/windsurf", ".config/VSCodium":
        (user.root / folder).mkdir(parents=True)
    setup()
    assert tree(user).keys() == {
        ".cursor/mcp.json",
        ".cursor/hooks.json",
        ".codeium/windsurf/mcp_config.json",
        ".config/VSCodium/User/mcp.json",
    }
    setup("--remove")
    assert not tree(user) and "nothing to remove" in setup("--remove")


def test_a_hosts_own_variable_moves_its_files(user, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(user.root / "a"))
    monkeypatch.setenv("CODEX_HOME", str(user.root / "b"))
    setup("claude-code", "codex")
    assert tree(user).keys() == {
        "a/.claude.json",
        "a/settings.json",
        "b/config.toml",
        "b/hooks.json",
    }


@pytest.mark.parametrize("matcher", ["Read|Edit|MultiEdit|Write", "Read"])
def test_the_first_releases_matcher_comes_to_see_our_tools_and_the_users_own_stays(user, matcher):
    group = {"matcher": matcher, "hooks": [{"type": "command", "command": "lodemap hook"}]}
    user.write({".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [group]}})})
    setup("claude-code")
    (group,) = data(user.root / ".claude/settings.json")["hooks"]["PreToolUse"]
    tools = "Read", "mcp__lodemap__check", "mcp__other__check", "TodoWrite"
    matched = [tool for tool in tools if re.search(group["matcher"], tool)]
    assert matched == (["Read"] if matcher == "Read" else ["Read", "mcp__lodemap__check"])


def test_the_users_own_hooks_flags_and_later_changes_stay(user):
    theirs = {"type": "command", "command": "notify --about lodemap"}
    old = {"type": "command", "command": "'/old place/lodemap' hook", "timeout": 3}
    entry = {"command": "uvx", "args": ["lodemap", "mcp", "--tools", "core"], "env": {"A": "1"}}
    user.write(
        {
            ".claude/settings.json": json.dumps(
                {"hooks": {"SessionStart": [{"hooks": [theirs, old]}]}}
            ),
            ".claude.json": json.dumps({"mcpServers": {"lodemap": entry}, "runs": 1}, indent=2),
        }
    )
    setup("claude-code")
    now = data(user.root / ".claude.json")["mcpServers"]["lodemap"]
    assert words(now) == [PROGRAM, "mcp", "--tools", "core"] and now["env"]["A"] == "1"
    ours = [PROGRAM, "hook", "--home", os.environ["LODEMAP_HOME"]]
    assert data(user.root / ".claude/settings.json")["hooks"]["SessionStart"] == [
        {"hooks": [theirs, old | {"command": shlex.join(ours)}]}
    ]
    setup("claude-code", "--remove")
    assert data(user.root / ".claude.json") == {"runs": 1}
    assert data(user.root / ".claude/settings.json") == {
        "hooks": {"SessionStart": [{"hooks": [theirs]}]}
    }


def test_removal_keeps_a_comment_that_was_added_beside_the_entry(user):
    setup("zed")
    path = user.root / SERVERS["zed"][0]
    path.write_text(path.read_text().replace('"lodemap": {', '// later\n"lodemap": {'))
    setup("zed", "--remove")
    assert "// later" in path.read_text() and data(path) == {"context_servers": {}}


def test_other_layouts_that_hosts_accept(user, project):
    other = {"other": {"type": "local", "command": ["other"]}}
    project.write(
        {
            "opencode.jsonc": json.dumps({"mcp": {"servers": other}}),
            ".github/mcp.json": json.dumps(other),
        }
    )
    setup("opencode", "copilot", "--scope", "project")
    assert list(data(project.root / "opencode.jsonc")["mcp"]["servers"]) == ["other", "lodemap"]
    assert list(data(project.root / ".github/mcp.json")) == ["other", "lodemap"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('{\n"a": 1\n"b": 2}', "not valid JSON (Expecting ',' delimiter: line 3"),
        ("[]", "holds no JSON object"),
        ('{"mcpServers": []}', "its `mcpServers` is not an object"),
    ],
)
def test_a_file_that_is_not_understood_is_left_and_the_rest_goes_on(user, content, reason):
    user.write({".cursor/mcp.json": content})
    output = setup("cursor", "zed", status=1)
    assert f"left {user.root}/.cursor/mcp.json untouched" in output and reason in output
    assert tree(user).pop(".cursor/mcp.json") == content.encode() and len(tree(user)) == 3


def test_a_link_and_a_mode_stay_and_the_backup_is_private(user, home):
    require_posix("file modes")
    real = user.write({"dotfiles/mcp.json": "{}\n"}).root / "dotfiles/mcp.json"
    real.chmod(0o640)
    (user.root / ".cursor").mkdir()
    (user.root / ".cursor/mcp.json").symlink_to(real)
    output = setup("cursor")
    assert (user.root / ".cursor/mcp.json").is_symlink() and "lodemap" in real.read_text()
    (backup,) = (home / "data/backups").iterdir()
    assert backup.read_text() == "{}\n" and str(backup) in output
    assert [stat.S_IMODE(path.stat().st_mode) for path in (real, backup)] == [0o640, 0o600]
    real.chmod(0o444)
    assert "it is read-only" in setup("cursor", "--remove", status=1)


def test_a_projects_link_to_another_file_is_neither_shown_nor_written(user, project):
    user.write({"private.json": '{"key": "hush"}'})
    (project.root / ".mcp.json").symlink_to(user.root / "private.json")
    output = setup("claude-code", "--scope", "project", status=1)
    assert "a link takes it out of the project" in output and "hush" not in output
    assert tree(user) == {"private.json": b'{"key": "hush"}'}


@pytest.mark.parametrize("step", ["fsync", "chmod", "replace"])
def test_a_failed_write_leaves_the_file_whole(user, monkeypatch, step):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    user.write({".cursor/mcp.json": "{}"})
    with monkeypatch.context() as patch:
        patch.setattr(os, step, full)
        assert "No space left" in setup("cursor", status=1)
    assert tree(user)[".cursor/mcp.json"] == b"{}" and not list(user.root.rglob("*.tmp"))


def test_what_the_host_writes_meanwhile_is_not_overwritten(user, monkeypatch):
    apply = changes.apply
    monkeypatch.setattr(
        changes,
        "apply",
        lambda *given: user.write({".cursor/mcp.json": '{"a": 1}'}) and apply(*given),
    )
    assert "changed it meanwhile" in setup("cursor", status=1)
    assert tree(user)[".cursor/mcp.json"] == b'{"a": 1}'


def test_a_host_with_no_project_settings_says_so(user):
    assert "use `--scope user`" in setup("claude-desktop", "--scope", "project", status=1)


def test_a_hook_that_was_given_a_root_is_still_ours(user):
    handler = {"type": "command", "command": 'lodemap hook --root "$PWD/app" || true'}
    user.write(
        {".codex/hooks.json": json.dumps({"hooks": {"SessionStart": [{"hooks": [handler]}]}})}
    )
    setup("codex")
    (group,) = data(user.root / ".codex/hooks.json")["hooks"]["SessionStart"]
    assert group["hooks"][0]["command"].startswith(f"{PROGRAM} hook ")
    assert group["hooks"][0]["command"].endswith(' --root "$PWD/app"')
    setup("codex", "--remove")
    assert tree(user) == {}


def test_the_diff_of_one_long_line_shows_the_change_and_not_the_rest(user):
    user.write({".cursor/mcp.json": json.dumps({"key": "xyzzy", "more": "." * 900})})
    shown = setup("cursor", "--dry-run")
    assert '"lodemap": {' in shown and "xyzzy" not in shown
