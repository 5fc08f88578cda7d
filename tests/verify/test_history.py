"""Builds that need no outside program, and what is recorded."""

import os
import sqlite3
from pathlib import Path

import pytest

from lodemap_server.storage import run_store
from lodemap_verify.flaky import flaky
from lodemap_verify.records import Attempt
from tests.support.sample_projects import replace


def test_syntax_errors_stand_in_for_a_build_and_results_are_reused(project):
    assert project.ask("results", view="build") == "no build is recorded; `check` makes one"
    project.write({"a.py": "x = 1\ndef f(:\n", "README.md": "a"})
    assert project.ask("check", action="build").split("\n")[1:] == [
        "a.py:2 syntax error",
        "only syntax was checked: the project names no checker",
        "undefined names may be missed in 1 file: a syntax error (1)",
    ]
    project.write({"README.md": "b"})
    again = project.answer("check", action="build")
    assert (again.status, again.reused) == ("failed", True)
    assert project.ask("results", view="build", generation=again.run) == "unchanged"
    replace(project, "a.py", "(:", "(): pass")
    stale = project.ask("results", view="build", generation=again.run)
    assert "stale" in stale and len(stale) < 40
    assert project.answer("check", action="build").status == "passed"
    assert project.ask("results", view="build", generation=again.run).startswith("build passed")
    replace(project, "a.py", "(): pass", "(:")
    assert project.answer("check", action="build").reused
    assert project.ask("results", view="build").startswith("build failed")


def test_a_flip_on_unchanged_code_weighs_most():
    def record(text):
        return [Attempt(c == "P", str(n)) for n, run in enumerate(text.split()) for c in run]

    texts = "P F P F P F P F P F", "PF P", "PFP", "PPF", "PF", "FFF"
    assert [each.record for each in flaky({text: record(text) for text in texts})] == [
        "PFP",
        "PF P",
        "P F P F P F P F P F",
    ]


@pytest.fixture
def saved(project):
    """A history as the first release wrote it."""
    path = run_store.history_path(str(project.root))
    os.makedirs(os.path.dirname(path))
    db = sqlite3.connect(path)
    db.executescript(Path(__file__).with_name("history-1.sql").read_text("utf-8"))
    yield db
    db.close()


def test_a_history_of_format_1_opens(project, saved):
    assert "1x assert 0 at test_a.py:5" in project.ask("results")
    assert "test_a.py::test_flaky: FPF" in project.ask("results", view="flaky")
    assert project.ask("results", view="build").startswith("build passed")


def test_a_newer_or_damaged_history_is_refused_and_kept(project, saved):
    saved.execute("PRAGMA user_version = 2")
    project.write({"test_a.py": "def test_a(): pass"}).commit()
    for tool in "results", "check":
        assert "upgrade lodemap" in project.refusal(tool)
    assert "earlier failures are left out" in project.ask("impact")
    assert saved.execute("SELECT count(*) FROM runs").fetchone() == (3,)
    path = Path(run_store.history_path(str(project.root)))
    path.write_bytes(b"garbage" * 99)
    assert "move it away" in project.refusal("check")
    assert path.read_bytes() == b"garbage" * 99
