"""A call acts on the project and the worktree that the agent is in, and says which."""

import json
import os
import subprocess

import pytest

from lodemap_base.errors import Refusal
from lodemap_index.files import projects, worktrees
from tests.support.processes import daemons

FILES = {
    "a.py": "def f():\n    return 1\n",
    "test_a.py": "from a import f\n\ndef test_f():\n    assert f() == 1\n",
    ".gitignore": ".claude/\n__pycache__/\n",
}
BREAK = {"target": "f", "body": "def f():\n    return 2"}


@pytest.fixture
def main(project):
    return project.write(FILES).commit()


@pytest.fixture
def tree(main):
    main.git("worktree", "add", "-q", ".claude/worktrees/x")
    return main.root / ".claude/worktrees/x"


def hook(event, project_folder):
    env = os.environ | {"CLAUDE_PROJECT_DIR": str(project_folder)}
    done = subprocess.run(
        ["lodemap", "hook"],
        input=json.dumps(event, default=str),
        env=env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0
    return json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else None


def before_call(folder, tool="mcp__lodemap__check", **arguments):
    return {
        "hook_event_name": "PreToolUse",
        "cwd": folder,
        "tool_name": tool,
        "tool_input": arguments,
    }


def test_an_absolute_path_selects_its_worktree_and_the_answer_names_it(main, tree, agent_in):
    agent = agent_in(main.root)
    named = f"in the worktree {tree};"
    assert named in agent.ask("edit", edits=[BREAK | {"target": f"{tree}/a.py#f"}])
    assert (main.root / "a.py").read_text() == FILES["a.py"]
    checked = agent.ask("check", tests=[f"{tree}/test_a.py::test_f"])
    assert checked.startswith("failed") and named in checked
    assert named in agent.ask("batch", calls=[{"tool": "impact", "targets": [f"{tree}/a.py:2"]}])
    checked = agent.ask("check")
    assert checked.startswith("passed") and f"in the worktree {main.root};" in checked
    assert "return 2" in main.run("read", f"{tree}#f").stdout

    both = [f"{tree}/a.py", f"{main.root}/a.py"]
    assert "several worktrees" in agent.refusal("read", targets=both)
    assert "choose one" in agent.refusal("read", targets=both[1:], root=str(tree))
    assert all(t.input_schema["properties"]["root"]["description"] for t in agent.tools().values())


def test_with_one_worktree_none_is_named(main):
    assert "in the worktree" not in main.ask("impact") + main.ask("edit", edits=[BREAK])


def test_only_paths_of_this_repository_select(main, tree, new_project):
    root, other = str(main.root), new_project("other").write(FILES).commit().root
    for arguments in {"query": str(tree)}, {"edits": [{"body": str(tree)}]}, {"path": str(other)}:
        assert worktrees.selected_worktree(root, arguments, is_given=False) == root
    assert (
        worktrees.selected_worktree(str(tree), {"to": f"{root}/a.py:1:5"}, is_given=False) == root
    )
    main.git("submodule", "add", "-q", str(other), "lib", folder=tree)
    assert worktrees.selected_worktree(root, {"path": f"{tree}/lib/a.py"}, is_given=False) == str(
        tree
    )


def test_the_hook_supplies_the_root_and_no_permission(main, tree, agent_in):
    reply = hook(before_call(tree, "mcp__plugin_x_lodemap__edit", edits=[BREAK]), main.root)
    arguments = {"edits": [BREAK], "root": str(tree)}
    assert reply == {"hookEventName": "PreToolUse", "updatedInput": arguments}
    agent_in(main.root).ask("edit", **reply["updatedInput"])
    assert main.git("status", "--short") == "" and "return 2" in (tree / "a.py").read_text()
    assert hook(before_call(main.root), tree)["updatedInput"] == {"root": str(main.root)}
    for arguments in {"root": "."}, {"path": str(main.root.parent / "elsewhere.py")}:
        assert hook(before_call(tree, **arguments), main.root)["updatedInput"]["root"] == str(tree)


def test_an_undo_never_takes_one_worktrees_edit_for_anothers(main, tree, agent_in):
    agent = agent_in(main.root)
    agent.ask("edit", edits=[BREAK])
    agent.ask("edit", edits=[BREAK | {"target": f"{tree}/a.py#f"}])
    assert f"the last edit was in {tree};" in agent.refusal("maintain", action="undo", id=1)
    agent.ask("maintain", action="undo", root=str(tree))
    assert (tree / "a.py").read_text() == FILES["a.py"] != (main.root / "a.py").read_text()
    agent.ask("edit", edits=[BREAK | {"target": f"{tree}/a.py#f"}])
    assert "ask again" in agent.refusal("maintain", action="undo")
    agent.ask("maintain", action="undo")
    assert (main.root / "a.py").read_text() == FILES["a.py"] != (tree / "a.py").read_text()


def test_the_hook_leaves_a_choice_that_is_made_or_that_the_server_lacks(main, tree, new_project):
    other = new_project("other").commit().root
    for event, project_folder in [
        (before_call(tree, root=str(main.root)), main.root),
        (before_call(tree, root=".claude/worktrees/x"), main.root),
        (before_call(tree, tests=[f"{main.root}/test_a.py"]), main.root),
        (before_call(tree, "mcp__other__check"), main.root),
        (before_call(other), main.root),
        (before_call(other), other),
    ]:
        assert hook(event, project_folder) is None


def test_where_the_hook_cannot_supply_the_root_it_tells_the_agent(main, tree):
    prompt = {"hook_event_name": "UserPromptSubmit", "cwd": tree, "prompt": "ok"}
    for event in prompt, before_call(tree) | {"turn_id": "1"}:
        assert f"the git worktree {tree}." in hook(event, main.root)["additionalContext"]
    assert hook(prompt, tree) is None


def test_started_in_a_hosts_folder_it_takes_the_real_project(main, agent_in, new_project, home):
    plugin = new_project("user/.codex/plugins/cache/m/lodemap/1").write({"run.js": "f()"}).commit()
    agent = agent_in(plugin.root)
    assert "which is no project" in agent.refusal("outline")
    assert not daemons(home)
    assert agent.ask("definition", target="f", root=str(main.root)) == "a.py:1-2 def f()"
    assert agent.ask("definition", target=f"{main.root}/a.py#f") == "a.py:1-2 def f()"


def test_a_folder_of_scripts_is_served_but_binds_to_nothing(main, agent_in, new_project):
    agent = agent_in(new_project("scripts").write({"b.py": "def f(): ..."}).root)
    assert agent.ask("definition", target="f") == "b.py:1 def f()"
    assert agent.ask("definition", target="f", root=str(main.root)) == "a.py:1-2 def f()"
    plain = new_project("plain").write({"setup.py": "", "app/c.py": "def f(): ..."}).root
    assert agent.ask("definition", target=f"{plain}/app/c.py#f") == "app/c.py:1 def f()"


@pytest.mark.parametrize(
    ("folder", "files", "is_usable"),
    [
        ("user/.cline/data", ["settings/cline_mcp_settings.json"], False),
        ("user/.vscode/extensions/cline-3", ["package.json", "dist/extension.js"], False),
        ("user/AppData/Local/Programs/Code", ["resources/app/main.js", "a.js"], False),
        ("opt/code", ["code", "LICENSES.md", "resources/app/package.json"], False),
        ("opt/lib/node_modules/cline", ["package.json"], False),
        ("plugin", [".codex-plugin/plugin.json", "server.py"], False),
        ("Applications/Visual Studio Code.app/Contents/Resources/app", ["package.json"], False),
        ("user/.codex/.tmp/plugins", [".git/HEAD", ".codex-plugin/plugin.json"], False),
        ("user/Desktop", ["a.png", "notes.md"], False),
        ("user/.codex/worktrees/1/app", [".git"], True),
        ("user/my-plugin", [".git/HEAD", ".codex-plugin/plugin.json"], True),
        ("user/app", ["go.mod"], True),
        ("user/Library/CloudStorage/Box/app", ["go.mod"], True),
        ("user/app", ["src/main/java/A.java"], True),
        ("user/java", ["org/shop/cart/Cart.java"], True),
        ("user/work", ["one/.git/HEAD", "two/.git/HEAD"], True),
    ],
)
def test_which_folders_a_server_takes_unasked(new_project, monkeypatch, folder, files, is_usable):
    monkeypatch.chdir(root := new_project(folder).write(dict.fromkeys(files, "")).root)
    if is_usable:
        assert projects.started_in() == str(root)
    else:
        with pytest.raises(Refusal, match="which is no project"):
            projects.started_in()
