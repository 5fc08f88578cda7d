"""A repository may arrive as an archive, with a config and hooks that a clone would not bring."""

import contextlib
import os
import subprocess

import pytest

from lodemap_index.files import git
from tests.support.processes import require
from tests.support.systems import require_posix

NAMING_COMMANDS = """
    core.fsmonitor core.pager core.editor core.sshCommand core.askPass core.gitProxy
    core.alternateRefsCommand credential.helper diff.external diff.x.command diff.x.textconv
    filter.x.clean filter.x.smudge filter.y.process merge.x.driver gpg.program pager.status
    pager.diff-index pager.config sequence.editor remote.origin.uploadpack
""".split()
HOOKS = "post-index-change", "reference-transaction", "post-checkout", "fsmonitor-watchman"
QUESTIONS = [
    ("status", {}),
    ("status", {"view": "doctor"}),
    ("brief", {"task": "change f"}),
    ("context", {"query": "where is f"}),
    ("impact", {}),
    ("impact", {"base": "HEAD~1"}),
    ("remember", {"text": "`f` is small", "scope": "branch"}),
    ("recall", {"query": "small"}),
    ("maintain", {"action": "snapshot"}),
    ("edit", {"edits": [{"target": "f", "body": "def f(): return 3"}]}),
    ("maintain", {"action": "undo"}),
    ("maintain", {"action": "restore"}),
    ("maintain", {"action": "reindex"}),
    ("finish", {"outcome": "success"}),
    ("lens", {}),
]


@pytest.fixture
def ran(tmp_path):
    require("sh")
    return tmp_path / "ran"


def script(path, ran):
    require_posix("a shell script")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\necho "$0 $*" >> {ran}\nexit 1\n')
    path.chmod(0o755)
    return str(path)


def arm(project, ran, folder="."):
    """The commands are in an included file, where a search of the config itself finds none."""
    own = project.git("rev-parse", "--absolute-git-dir", folder=folder).strip()
    command = script(ran.parent / "command", ran)
    settings = dict.fromkeys(NAMING_COMMANDS, command) | {"filter.x.required": "true"}
    settings |= {"status.submoduleSummary": "true", "diff.ignoreSubmodules": "none"}
    for key, value in settings.items():
        project.git("config", "--file", f"{own}/more", key, value)
    project.git("config", "include.path", "more", folder=folder)
    for hook in HOOKS:
        script(project.root / own / "hooks" / hook, ran)


def test_no_tool_runs_what_the_config_or_a_submodules_names(shop, new_project, ran):
    attributes = {".gitattributes": "a.py filter=x diff=x\n[bm].py filter=y\n"}
    search_index = new_project("library").write({"m.py": "x = 1\n", **attributes}).commit()
    shop.write(attributes).commit().git("submodule", "add", "-q", str(search_index.root), "sub")
    shop.commit()
    arm(shop, ran, "sub")
    arm(shop, ran)
    # At the same size, git has to read a file to tell whether it changed.
    shop.write({"a.py": "def f(): 123\n", "sub/m.py": "x = 2\n"})
    os.utime(shop.root / "b.py", (1, 1))
    for tool, arguments in QUESTIONS:
        shop.answer(tool, **arguments)
        assert not ran.exists(), (tool, ran.read_text())
    assert "a.py" in shop.answer("brief").uncommitted
    assert "sub/m.py" in shop.ask("impact")
    assert shop.run("trust").returncode == 0 and not ran.exists()
    with contextlib.suppress(subprocess.CalledProcessError):
        shop.git("status")
    assert ran.exists()


def test_a_partial_clone_fetches_nothing(shop, new_project, ran):
    shop.commit().write({"a.py": "def f(): 1\n"}).commit()
    shop.git("config", "uploadpack.allowFilter", "true")
    clone = new_project("clone")
    clone.git("clone", "-q", "--filter=blob:none", shop.root.as_uri(), ".")
    clone.git("config", "remote.origin.uploadpack", script(ran.parent / "command", ran))
    clone.git("config", "protocol.allow", "always")
    clone.run("impact", "--base", "HEAD~1", LODEMAP_DAEMON="off")
    assert not ran.exists()
    with contextlib.suppress(subprocess.CalledProcessError):
        clone.git("show", "HEAD~1:a.py")
    assert ran.exists()


def test_a_program_called_git_in_the_current_folder_is_not_git(shop, ran, monkeypatch):
    script(shop.commit().root / "git", ran)
    monkeypatch.chdir(shop.root)
    monkeypatch.setenv("PATH", ".", prepend=os.pathsep)
    assert git.head(str(shop.root)) and not ran.exists()


def test_the_variables_of_a_calling_hook_are_not_followed(shop, ran, monkeypatch, tmp_path):
    shop.write({".gitattributes": "a.py filter=x\n"}).commit().write({"a.py": "def f(): 123\n"})
    arm(shop, ran)
    for name in "GIT_DIR", "GIT_CONFIG", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE":
        monkeypatch.setenv(name, str(tmp_path / "elsewhere"))
    assert git.uncommitted(str(shop.root)) == {"a.py": " M"} and not ran.exists()
