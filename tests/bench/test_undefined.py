"""The trial of undefined names deletes just one used import, and counts what comes of it."""

import subprocess
import sys

import pytest

from bench.editing.used_imports import deletions


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("python", "from a import b, c\nimport d\nb, d\n", {"b": "from a import c", "d": "pass"}),
        ("typescript", 'import a, { b as c, d } from "m";\na(c) // d\n', {"a": "import  { b", "c": "{  d }"}),
        ("go", 'import (\n\t"os"\n\t_ "embed"\n)\nvar a = os.Args\n', {"os": '(\n\n\t_ "embed"'}),
        ("java", "import a.B;\nimport a.C;\nclass A extends B {}\n", {"B": "\nimport a.C;"}),
    ],
)  # fmt: skip
def test_only_used_imports_are_deleted(language, text, expected):
    found = {each.name: each.text for each in deletions(language, text)}
    assert found.keys() == expected.keys()
    assert all(expected[name] in left and left != text for name, left in found.items())


def test_a_false_name_fails_the_trial(tmp_path):
    (tmp_path / "a.py").write_text("from datetime import date\ndate.today(), missing\n")
    command = [sys.executable, "-m", "bench.editing.undefined", str(tmp_path), "--list"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "a.py:2 missing" in done.stdout
    row = next(line.split() for line in done.stdout.split("\n") if line.startswith("python"))
    assert row[1:8] == ["2", "1", "0", "1", "1", "1", "1"]
