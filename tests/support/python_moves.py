"""Move Python code, and run it to see that it still does the same."""

import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

_LOADS_EACH_FIRST = """
import importlib, pathlib, runpy, sys
sys.path[:0] = ["src", "."]
standard = set(sys.modules)
for path in sorted(pathlib.Path().rglob("*.py")):
    steps = [s for s in path.with_suffix("").parts if s not in ("src", "__init__")]
    if steps != ["main"]:
        importlib.import_module(".".join(steps))
    for name in set(sys.modules) - standard:
        if not (getattr(sys.modules[name], "__file__", None) or sys.prefix + "?").startswith(
            (sys.base_prefix, sys.prefix + "/")
        ):
            del sys.modules[name]
if pathlib.Path("main.py").exists():
    runpy.run_path("main.py", run_name="__main__")
"""


def files_in(text):
    """Each file starts with a line `--- path`."""
    pieces = ("\n" + textwrap.dedent(text).strip("\n") + "\n").split("\n--- ")[1:]
    found = dict((piece + "\n").split("\n", 1) for piece in pieces)
    return {path: body.rstrip("\n") + "\n" if body.strip() else "" for path, body in found.items()}


def output_of(bench):
    """Each module is imported first in its turn, and then main.py is run."""
    command = [sys.executable, "-B", "-S", "-c", _LOADS_EACH_FIRST]
    done = subprocess.run(command, cwd=bench.root, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def check_move(bench, before, target, destination, after, remark=""):
    """The files of `after` are all that change or appear, and nothing is in doubt."""
    files = {"p/__init__.py": "", **files_in(before)}
    output = output_of(bench.write(files))
    answer = bench.edit(target=target, move=destination)
    now = {path: text.decode() for path, text in bench.bytes().items()}
    changed = {path: text for path, text in now.items() if files.get(path) != text}
    assert changed == files_in(after), "".join(f"\n--- {p}\n{t}" for p, t in changed.items())
    assert output_of(bench) == output
    assert remark in answer
    assert ("cycle" in answer) == ("cycle" in remark)
    assert "by hand" not in answer, answer


def doubts_of(bench, before, target, destination):
    bench.write({"p/__init__.py": "", **files_in(before)})
    found = bench.data(target=target, move=destination)["edits"][0].get("possible", [])
    return sorted(f"{each['path']}:{each['line']} {each['why']}" for each in found)


def cases_in(name):
    """Those of a page: `## title`, `target -> destination`, files, `=== outcome`, and its text."""
    text = (Path(__file__).parents[1] / "index/refactor/moves" / name).read_text()
    for case in text.split("\n## ")[1:]:
        title, move, rest = case.split("\n", 2)
        before, after = ("\n" + rest).split("\n===")
        outcome, _, expected = after.partition("\n")
        yield pytest.param(before, *move.split(" -> "), outcome.strip(), expected, id=title)


def check_case(bench, before, target, destination, outcome, expected):
    kind, _, remark = outcome.partition(": ")
    if kind == "moved":
        check_move(bench, before, target, destination, expected, remark)
    elif kind == "doubts":
        found = doubts_of(bench, before, target, destination)
        assert found == expected.strip().splitlines(), "\n".join(found)
    else:
        assert kind == "refused"
        bench.write({"p/__init__.py": "", **files_in(before)})
        assert expected.strip() in bench.refusal(target=target, move=destination)
