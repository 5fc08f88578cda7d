"""What was worked out before a change is kept only where it still holds."""

import contextlib
import gc
import math
import random
import re
import shutil
import threading
from pathlib import Path

import pytest

from lodemap_base.errors import Refusal
from lodemap_index.db.query import Query
from lodemap_index.model.same_facts import are_the_same_but_moved
from lodemap_index.resolve.resolver import Resolver
from tests.support import fixtures
from tests.support.processes import wait_until

CASES = [c for c in fixtures.load(Path(__file__).parents[2] / "cases") if len(c.files) > 1]


def uses(project, mark):
    target = "{}:{}:{}".format(*mark.place)
    answer = project.answer("references", target=target, possible=True, limit=999)
    unsure = [use for use in answer.possible if use.reason in fixtures.OF_A_SITE]
    return [[(u.path, u.line, u.column) for u in found] for found in (answer.references, unsure)]


@pytest.mark.parametrize("language", sorted({case.name.partition(":")[0] for case in CASES}))
def test_mending_a_misspelt_name_gives_the_marked_answers(project, language):
    rng = random.Random(1)
    for case in [case for case in CASES if case.name.startswith(f"{language}:")]:
        for old in list(project.root.iterdir()):
            shutil.rmtree(old) if old.is_dir() else old.unlink()
        project.write({path: text.encode() for path, text in case.files.items()})
        declared = [mark for mark in case.marks if mark.kind == "def"]
        for mark in rng.sample(case.marks, min(4, len(case.marks))):
            path, line, column = mark.place
            text = case.files[path]
            word = re.match(r"[\w$]+", text.split("\n")[line - 1][column - 1 :])[0]
            project.write({path: text.replace(word, f"{word[:-1]}Q").encode()})
            for each in declared:
                with contextlib.suppress(Refusal):
                    uses(project, each)
            project.write({path: text.encode()})
            for each in declared:
                marked = [case.places(kind, each.labels[0]) for kind in ("ref", "maybe")]
                assert uses(project, each) == marked, (case.name, mark, each)


USE = "from lib import f\nf()\n"
FILES = {
    "lib.py": "def f(): ...\n",
    "a.py": USE,
    "b.py": USE,
    "c.py": "from other import f\nf()\n",
    "other.py": "def f(): ...\n",
    "rows.json": "[]",
    "page.js": 'import "./missing"',
}


@pytest.fixture
def resolved(project, monkeypatch):
    """The files in which a name is resolved, once `lib.py#f` has been asked about."""
    project.write(FILES).uses("lib.py#f")
    resolve, paths = Resolver._resolve, set()

    def counted(self, unit, number):
        paths.add(unit.path)
        return resolve(self, unit, number)

    monkeypatch.setattr(Resolver, "_resolve", counted)
    return paths


@pytest.mark.parametrize(
    ("change", "again", "uses"),
    [
        ({"b.py": f"{USE}f()\n"}, {"b.py"}, 5),
        ({"lib.py": "def g(): ...\ndef f(): ...\n"}, {"a.py", "b.py"}, 4),
        ({"other.py": "x = f = 1\n"}, {"c.py"}, 4),
        ({"lib.py": "# A comment.\n\ndef f(): ...\n"}, set(), 4),
        ({"notes.txt": "f"}, set(), 4),
        ({"rows.json": "[1]"}, set(), 4),
        ({"new.py": USE}, {"new.py"}, 6),
        ({"lib/__init__.py": "def f(): ...\n"}, {"a.py", "b.py"}, 0),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_a_change_costs_only_what_rests_on_it(project, resolved, change, again, uses):
    assert len(project.write(change).uses("lib.py#f")) == uses
    assert resolved == again


@contextlib.contextmanager
def running_query(project, buffers=None):
    workspace = project.client._own_server._workspace
    snapshot = workspace.current(math.inf).with_buffers(buffers or {})
    with contextlib.closing(
        Query(snapshot, workspace.fact_store, math.inf, threading.Event())
    ) as query:
        yield query


def meant(query, path):
    """Where the `f` that a file calls is declared."""
    unit = query.unit(path)
    (decl,) = query.resolver.site(unit, max(unit.facts.sites("f"))).decls
    return decl.unit.path, decl.binding.at


def test_a_running_query_keeps_its_files_and_costs_the_next_nothing(project, resolved):
    with running_query(project) as query:
        assert meant(query, "a.py") == ("lib.py", 4)
        assert len(project.write({"b.py": f"{USE}f()\n"}).uses("lib.py#f")) == 5
        assert resolved == {"b.py"}
        project.write({"lib.py": "\n\ndef f(): ...\n"})
        assert project.answer("definition", target="a.py:2:1").definitions[0].line == 3
        assert meant(query, "a.py") == ("lib.py", 4)


def test_an_earlier_snapshot_notices_that_a_unit_has_moved(project, resolved):
    with running_query(project) as earlier:
        assert meant(earlier, "a.py") == ("lib.py", 4)
        earlier.close()
        assert project.write({"lib.py": "\n\ndef f(): ...\n"}).uses("lib.py#f")
        assert meant(earlier, "a.py") == ("lib.py", 4)
    assert project.answer("definition", target="a.py:2:1").definitions[0].line == 3


def test_unsaved_text_starts_from_what_is_known_of_the_disk(project, resolved):
    with running_query(project, {"other.py": b"\ndef f(): ...\n"}) as query:
        assert [meant(query, path) for path in ("a.py", "c.py")] == [("lib.py", 4), ("other.py", 5)]
    assert resolved == {"c.py"}
    assert project.answer("definition", target="c.py:2:1").definitions[0].line == 1


def test_a_file_that_nothing_looked_into_can_start_to_declare_a_name(project):
    project.write({"a.c": "int main() { return helper(); }", "b.c": "int other() { return 0; }"})
    assert project.answer("definition", target="a.c:1:21").definitions == []
    project.write({"b.c": "int helper() { return 0; }"})
    assert project.ask("definition", target="a.c:1:21").startswith("b.c:1")


@pytest.mark.parametrize(
    ("text", "is_same"),
    [
        ('# Rows.\n\nif a:\n    x = f("text")\ny = x\n', True),
        ('if a:\n    x = f(  "text"  )\n\n# Why.\ny = x\n', True),
        ('if a:\n    x = f("text")\n    y = x\n', False),
        ('if a:\n    x = g("text")\ny = x\n', False),
        ('if a:\n    x = f("text")\ny = x.x\n', False),
        ('if a:\n    x = f("text")\ny = x(\n', False),
    ],
)
def test_facts_that_have_only_moved_are_told_from_others(project, text, is_same):
    project.write({"a.py": 'if a:\n    x = f("text")\ny = x\n', "b.py": text}).answer("index")
    with running_query(project) as query:
        assert are_the_same_but_moved(query.unit("a.py").facts, query.unit("b.py").facts) == is_same


def test_no_query_of_an_edit_stays_open(project, resolved):
    gc.disable()
    try:
        project.answer("edit", edits=[{"target": "lib.py#f", "old": "f()", "new": "f(a=1)"}])
        lineage = project.client._own_server._workspace.current(math.inf).analysis._lineage
        wait_until(lambda: not lineage.resolvers)
    finally:
        gc.enable()
