"""The committed plug-ins, and how they get along with `setup`."""

import json
import re
import shutil
import subprocess

import pytest
import yaml

from lodemap_server.client.doctor import host_entries
from lodemap_server.client.setup import guide, plugins, variables
from plugins.generate import CHECKOUT, files
from tests.cli.test_setup import data, setup, tree, user  # noqa: F401
from tests.support.processes import wait_until

# ruff: noqa: F811

PLUGIN = CHECKOUT / "plugins/lodemap"
# As each host writes it on installing the plug-in.
SWITCHED_ON = {
    "claude-code": (".claude/settings.json", '{"enabledPlugins": {"lodemap@lodemap": true}}'),
    "codex": (".codex/config.toml", '[plugins."lodemap@lodemap"]\nenabled = true\n'),
}


def test_the_committed_files_are_what_the_generator_writes():
    for path, text in files().items():
        assert (CHECKOUT / path).read_text("utf-8") == text, "run `python plugins/generate.py`"
    found = {p for p in CHECKOUT.glob("plugins/lodemap*/**/*") if p.is_file()}
    assert found <= {CHECKOUT / path for path in files()}


def test_the_manual_shows_the_guide():
    assert f"```markdown\n{guide.text()}```" in (CHECKOUT / "docs/agents.md").read_text("utf-8")


def test_each_path_in_a_manifest_leads_somewhere():
    manifests = [path for path in files() if path.endswith(("plugin.json", "marketplace.json"))]
    for path in manifests:
        base = (CHECKOUT / path).parents[1] if path.startswith("plugins/") else CHECKOUT
        for named in re.findall(r'"(\./.*?)"', files()[path]):
            assert (base / named).exists(), (path, named)
    head = yaml.safe_load((PLUGIN / "skills/lodemap/SKILL.md").read_text("utf-8").split("---")[1])
    assert head["name"] == "lodemap" and len(head["description"]) <= 1024


def test_nothing_names_a_package_or_a_site():
    entry = data(CHECKOUT / "server.json")
    assert not entry.keys() & {"packages", "remotes"} and len(entry["description"]) <= 100
    text = "".join(files().values()).replace(entry["$schema"], "")
    assert not re.search(r"https?:|\b(uvx|pipx?|npx)\b", text)


def test_codex_forwards_each_of_our_own_settings_and_no_secret():
    page = (CHECKOUT / "docs/settings.md").read_text("utf-8")
    for_users = re.findall(r"^\| `(LODEMAP_[A-Z_]+)` \| (?!Set by)", page, re.MULTILINE)
    assert "LODEMAP_HOME" in for_users
    missing = set(for_users) - set(variables.FORWARDED)
    assert not missing, "add it to setup/variables.py, and run `python plugins/generate.py`"
    assert not re.search("TOKEN|KEY|SECRET|PASS", " ".join(variables.FORWARDED))


def test_started_in_codexs_copy_of_the_plugin_it_indexes_only_the_project(user, project, agent_in):
    copy = user.root / ".codex/plugins/cache/lodemap/lodemap/0.1.0"
    shutil.copytree(PLUGIN, copy)
    project.write({"cart.py": "def total(): ...\n"}).commit()
    assert "cwd" not in data(copy / "codex/mcp.json")["mcpServers"]["lodemap"]
    agent = agent_in(copy)
    assert "a tool's `root`" in agent.refusal("outline")
    assert "cart.py:1" in agent.ask("definition", target="total", root=str(project.root))


@pytest.mark.parametrize("name", SWITCHED_ON)
def test_setup_adds_nothing_beside_the_plugin(user, project, name):
    before = tree(user.write(dict([SWITCHED_ON[name]])))
    assert "nothing to add" in setup() and tree(user) == before
    setup(name, "--scope", "project")
    assert tree(project)
    (probe,) = host_entries.probes(str(project.root))
    assert probe.state == "pass" and "the plug-in is switched on" in probe.finding


@pytest.mark.parametrize("name", SWITCHED_ON)
def test_a_plugin_that_is_switched_off_does_not_count(user, name):
    file, text = SWITCHED_ON[name]
    user.write({file: text.replace("true", "false")})
    assert "restart it" in setup()


def test_doctor_fails_a_plugin_that_cannot_find_lodemap(user, project, monkeypatch):
    user.write(dict([SWITCHED_ON["claude-code"]]))
    monkeypatch.setenv("PATH", str(user.root))
    assert [probe.state for probe in host_entries.probes("")] == ["fail"]
    project.write({".claude/settings.local.json": '{"enabledPlugins": {"lodemap@lodemap": false}}'})
    assert "no entry" in next(host_entries.probes(str(project.root))).finding


def test_a_user_who_installs_the_plugin_after_setup_is_told(user, project):
    setup("claude-code")
    path, (_, switch) = user.root / ".claude/settings.json", SWITCHED_ON["claude-code"]
    path.write_text(json.dumps(data(path) | json.loads(switch)))
    remedy = "`lodemap setup claude-code --remove`"
    assert remedy in setup() and remedy in next(host_entries.probes("")).remedy

    (group,) = data(PLUGIN / "claude-code/hooks.json")["hooks"]["SessionStart"]
    event = json.dumps({"hook_event_name": "SessionStart", "source": "startup"})
    command = group["hooks"][0]["command"]
    reply = wait_until(lambda: subprocess.check_output(command, shell=True, input=event, text=True))
    assert remedy in json.loads(reply)["systemMessage"]

    setup("claude-code", "--remove")
    assert data(path) == json.loads(switch) and not plugins.notice_of_second_server("claude-code")
