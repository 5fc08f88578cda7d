"""What was worked out before a change is kept only where it still holds."""

import contextlib
import random
import re
import shutil
from pathlib import Path

import pytest

from lodemap_base.errors import Refusal
from lodemap_index.resolve.resolver import Resolver
from tests.support import fixtures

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


def test_a_file_that_nothing_looked_into_costs_only_itself(project, monkeypatch):
    use = "from lib import f\nf()\n"
    project.write({"lib.py": "def f(): ...\n", "a.py": use, "b.py": use}).uses("f")
    resolve, resolved = Resolver._resolve, set()

    def counted(self, unit, number):
        resolved.add(unit.path)
        return resolve(self, unit, number)

    monkeypatch.setattr(Resolver, "_resolve", counted)
    assert project.write({"b.py": f"{use}f()\n"}).uses("f")[-2:] == ["b.py:2", "b.py:3"]
    assert resolved == {"b.py"}
    project.write({"lib.py": "\ndef f(): ...\n"}).uses("f")
    assert resolved == {"a.py", "b.py"}


def test_a_file_that_nothing_looked_into_can_start_to_declare_a_name(project):
    project.write({"a.c": "int main() { return helper(); }", "b.c": "int other() { return 0; }"})
    assert project.answer("definition", target="a.c:1:21").definitions == []
    project.write({"b.c": "int helper() { return 0; }"})
    assert project.ask("definition", target="a.c:1:21").startswith("b.c:1")
