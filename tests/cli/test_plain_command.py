"""A command that goes past click loads little, and means what it would mean to click."""

import itertools
import pkgutil
import shlex
import subprocess
import sys

import pytest

import lodemap_server.api
from lodemap import plain_command
from lodemap.main import lodemap
from lodemap_server.api.catalog import TOOLS

LIST_MODULES = """
import sys
from lodemap.__main__ import main
main()
print(*sys.modules, file=sys.stderr)
"""
SHARED = {"arguments", "operation", "paging", "shown_notes", "style"}
UNNEEDED = (
    *("asyncio", "click", "difflib", "filelock", "json", "psutil", "sqlite3", "tree_sitter"),
    *("lodemap_memory", "lodemap_verify", "lodemap_server.daemon", "lodemap_server.handlers"),
    *("lodemap_index.architecture", "lodemap_index.languages", "lodemap_index.model.facts"),
)
VALUES = "a", "", "7", "0.5", "-1", "-", "--json", "a,b", '{"id": "x"}'


def given(values):
    return {name: value for name, value in values.items() if value not in (None, ())}


def check_against_click(name, words):
    """Returns whether the words were plain."""
    if (plain := plain_command.parsed([name, *words])) is None:
        return False
    theirs = lodemap.commands[name].make_context(name, list(words)).params
    assert theirs.pop("exit_code", False) is False
    assert (plain[0].name, given(plain[1])) == (name, given(theirs))
    return True


@pytest.mark.parametrize(
    ("command", "modules"),
    [
        ("definition f", {"definition"}),
        ("references f --limit 5", {"references", "definition", "reasons"}),
        ("read a.py", {"read", "graph", "mermaid"}),
        ("outline", {"outline"}),
        ("search f --json", {"search"}),
        ("context f", {"context", "graph", "mermaid"}),
    ],
)
def test_a_warm_command_loads_only_its_own_tool(project, command, modules):
    project.write({"a.py": "def f(): ...\nf()\n"}).run("index")
    script = [sys.executable, "-c", LIST_MODULES, *command.split()]
    done = subprocess.run(script, cwd=project.root, capture_output=True, text=True, check=True)
    loaded = done.stderr.split()
    assert "a.py" in done.stdout
    assert [name for name in loaded if name.startswith(UNNEEDED)] == []
    of_api = {name.rpartition(".")[2] for name in loaded if name.startswith("lodemap_server.api.")}
    assert of_api - SHARED == modules


@pytest.mark.parametrize("name", ["mcp", "lsp"])
def test_a_server_does_not_wait_for_the_other_commands(name):
    script = f"import sys, lodemap.main as m; m.lodemap.commands[{name!r}]; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "lodemap.servers" in loaded
    assert not loaded & {"lodemap.setup", "lodemap.tools", "lodemap_server.api.catalog"}


def test_only_commands_are_found_by_name():
    modules = [module.name for module in pkgutil.iter_modules(lodemap_server.api.__path__)]
    found = {name: tool for name in modules if (tool := plain_command.tool_named(name))}
    assert {tool.name for tool in TOOLS} - found.keys() == {"batch"}
    for name, tool in found.items():
        assert lodemap.commands[name].callback.args == (tool,)
    for name in "Read", "read.x", "..", "", "nothing", "mcp":
        assert plain_command.tool_named(name) is None


@pytest.mark.parametrize("name", list(filter(plain_command.tool_named, lodemap.commands)))
def test_plain_words_mean_what_they_mean_to_click(name):
    command, plain = lodemap.commands[name], 0
    examples = [shlex.split(line)[2:] for line in command.epilog.split("\n")[2:]]
    for example, parameter in itertools.product([[], *examples], command.params):
        flag = [word for word in parameter.opts if word.startswith("--")]
        for value in *VALUES, *getattr(parameter.type, "choices", ()):
            added = [*flag, value]
            for words in [*example, *flag], [*example, *added], [*added, *example, *flag, "2"]:
                plain += check_against_click(name, words)
    assert plain


@pytest.mark.parametrize(
    "words",
    [
        "definition",
        "definition a b",
        "definition a --help",
        "definition -h",
        "definition a --limit",
        "definition a --limit x",
        "definition a --limt 1",
        "search a --mode x",
        "check --exit-code",
        "--version",
    ],
)
def test_help_and_mistakes_are_left_to_click(words):
    assert plain_command.parsed(words.split()) is None


def test_on_windows_click_expands_patterns(monkeypatch):
    assert plain_command.parsed(["read", "a.py"])
    monkeypatch.setattr(sys, "platform", "win32")
    assert plain_command.parsed(["read", "*.py"]) is None
