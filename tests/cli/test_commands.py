import json
import os
import shlex
import subprocess

import pytest

from lodemap.main import lodemap
from tests.support.systems import require_linux


@pytest.fixture
def shop(project):
    return project.write(
        {"pkg/a.py": "def größe(): ...  # \x1b[2J\n", "pkg/b.py": "from .a import größe\n"}
    ).commit()


def on_terminal(project, *arguments):
    require_linux("a terminal whose end is an error")
    ours, theirs = os.openpty()
    env = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        ["lodemap", *arguments], cwd=project.root, env=env, stdout=theirs, stderr=theirs
    ):
        os.close(theirs)
        output = b""
        with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
            while True:
                output += terminal.read(9999)
    return output.decode()


def test_text_json_and_refusals(shop):
    assert shop.run("definition", "größe").stdout == "pkg/a.py:1 def größe()\n"
    assert json.loads(shop.run("search", "größe", "--json").stdout)["hits"][0]["path"] == "pkg/a.py"
    refused = shop.run("definition", "grose")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert refused.stderr.startswith("lodemap: no symbol 'grose'")


def test_any_locale(shop):
    shop.write({"数据/c.py": "def größer(): ...\n"})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert shop.run("definition", "größer", **ascii_only).stdout == "数据/c.py:1 def größer()\n"


def test_from_a_subfolder_paths_may_start_there_or_at_the_root(shop):
    for path in "b.py", "pkg/b.py", "../pkg/b.py":
        assert shop.run("read", path, cwd="pkg").stdout.startswith("pkg/b.py:1\n")
    assert shop.run("outline", ".", cwd="pkg").stdout.startswith("pkg/ 2 files")


def test_the_root_flag_goes_before_or_after_the_command(shop):
    root = ["--root", str(shop.root)]
    for arguments in [*root, "outline"], ["outline", *root]:
        assert shop.run(*arguments, cwd="/").stdout.startswith("./ 2 files")
    assert "is not a folder" in shop.run("outline", "--root", "nope").stderr
    assert "is a home or top folder" in shop.run("outline", cwd="/").stderr


def test_a_terminal_gets_colour_but_not_a_files_escape_sequences(shop):
    output = on_terminal(shop, "read", "pkg/a.py")
    assert "\x1b[35mpkg/a.py\x1b[0m" in output and "\x1b[2J" not in output


def test_index_shows_a_bar_on_a_terminal(shop):
    shop.write({f"m{n}.py": f"x{n} = [f(1)]\n" * 2000 for n in range(20)})
    output = on_terminal(shop, "index")
    assert "22/22" in output and "indexed 22 files" in output


def test_a_closed_pipe_is_no_error_message(shop):
    shop.write({"big.txt": "line\n" * 90_000})
    done = subprocess.run(
        "lodemap read big.txt --max-chars 999999 | head -1",
        shell=True,
        cwd=shop.root,
        capture_output=True,
    )
    assert (done.stdout, done.stderr) == (b"big.txt:1-90000\n", b"")


@pytest.mark.parametrize("command", lodemap.commands.values(), ids=lambda command: command.name)
def test_each_command_has_examples_that_parse(command):
    examples = [shlex.split(line) for line in command.epilog.split("\n")[2:]]
    assert examples
    for _, name, *arguments in examples:
        assert name == command.name
        command.make_context(name, arguments)


def test_a_project_on_pythonpath_does_not_stand_in_for_our_libraries(project):
    spoilt = {
        f"src/{name}.py": "raise SystemExit(9)\n"
        for name in ("click", "msgspec", "tree_sitter", "selectors", "subprocess")
    }
    project.write(spoilt | {"a.py": "def f(): ...\n"})
    done = project.run("definition", "f", PYTHONPATH=str(project.root / "src"))
    assert (done.returncode, done.stdout) == (0, "a.py:1 def f()\n")
    assert "server: daemon" in project.run("status").stdout
