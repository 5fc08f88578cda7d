"""The replay of commits compares bytes, and counts both tools' characters by one rule."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from bench.editing.replay.history import Change, Hunk, lines_of, moves_of
from bench.editing.replay.text_forms import old_and_new, plain_calls

ALIKE = "    total = 0\n    for each in items:\n        total += each\n    return total\n"
START = {
    "sums.py": f"import os\n\n\ndef one(items):\n{ALIKE}\n\ndef two(items):\n{ALIKE}",
    "app.py": "from sums import one\n\none([])\n",
    "notes.txt": "a\nb\n",
}


def test_each_commit_is_exact_left_out_or_failed(home, tmp_path):
    root = tmp_path / "shop"
    root.mkdir()

    def commit(files):
        for path, text in files.items():
            (root / path).unlink() if text is None else (root / path).write_bytes(text.encode())
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        for arguments in ["init"], ["add", "-A"], [*identity, "commit", "-m", "Change"]:
            subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True)

    changed = (
        START["sums.py"].replace("+=", "-=", 1).replace("import os\n", "import os\nimport re\n")
    )
    commit(START)
    commit({"sums.py": changed, "new.txt": "new\n"})
    commit(
        {"sums.py": None, "totals.py": changed, "app.py": START["app.py"].replace("sums", "totals")}
    )
    commit({"logo.png": "\0"})
    commit({"notes.txt": "a\r\nb\r\n"})
    command = [sys.executable, "-m", "bench.editing.replay", root, "--json", tmp_path / "out.json"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 1 and "left out: 1 binary content" in done.stdout, done.stderr
    ((endings, move, text),) = json.loads((tmp_path / "out.json").read_text()).values()
    assert not endings["is_exact"] and endings["failures"]
    assert move["is_exact"] and move["forms"] == {"move": 1}
    assert text["is_exact"] and not text["failures"] and text["sent"] < text["plain"]
    assert text["forms"] == {"imports": 1, "text in a symbol": 1, "file created": 1}


@pytest.mark.parametrize(
    ("text", "hunk", "old", "new"),
    [
        ("a\nb\nc\n", Hunk(1, 2, ("B\n",)), "b\n", "B\n"),
        ("long\nb\nc\nb\n", Hunk(1, 2, ()), "b\nc\n", "c\n"),
        ("ab\nb\n", Hunk(1, 2, ()), "ab\nb\n", "ab\n"),
        ("long\nb\n", Hunk(1, 1, ("x\n",)), "b\n", "x\nb\n"),
        ("", Hunk(0, 0, ("x\n",)), "", "x\n"),
    ],
)
def test_old_is_the_fewest_whole_lines_that_are_unique(text, hunk, old, new):
    lines = lines_of(text)
    assert old_and_new(lines, hunk, 0, len(lines)) == {"old": old, "new": new}


def test_the_plain_tool_has_a_shell_and_may_write_a_whole_file():
    rewritten = Change("a", "a", "old\n" * 9, "new\n", (Hunk(0, 9, ("new\n",)),))
    assert plain_calls([rewritten, Change("e", ""), Change("f", "")], {"b": "c d"}) == [
        {"path": "a", "content": "new\n"},
        {"command": "mv b 'c d';rm e f"},
    ]


def test_a_folder_is_one_move_only_if_all_of_it_goes():
    moved = [Change("a/b/x", "c/b/x"), Change("a/b/y", "c/b/y")]
    assert moves_of(moved, ["a/b/x", "a/b/y"]) == {"a": "c"}
    assert moves_of(moved, ["a/b/x", "a/b/y", "c/z"]) == {"a/b": "c/b"}
    assert moves_of(moved[:1], ["a/b/x", "a/b/y"]) == {"a/b/x": "c/b/x"}
