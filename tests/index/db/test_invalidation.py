"""After any edits to an application, what was kept gives the answers of a fresh index."""

import importlib
import os
import pkgutil
import random
import re
import textwrap

import pytest

from lodemap_base.errors import Refusal
from lodemap_index.db import analysis, fact_store
from tests.index import frameworks
from tests.index.libraries import python_installs

ROUNDS = int(os.environ.get("INVALIDATION_ROUNDS", "4"))
"""More, and so other edits, for a longer search."""
QUESTIONS = 12
WITH_A_LIBRARY = {
    **{f".venv/{python_installs.SITE}/{path}": text for path, text in python_installs.WEB.items()},
    ".venv/pyvenv.cfg": "version = 3.12.1\n",
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["web"]\n',
    "models.py": "class Book:\n    def text(self): ...\nclass Pen:\n    def text(self): ...\n",
    "views.py": """\
        from web import Client
        from models import Book, Pen
        def load(): return Client().load(Book, 1)
        def pen(): return Client().load(Pen, 1)
        """,
    "app.py": "from views import *\nimport web\nload().text()\nweb.Client().get('').text()\n",
}


def applications():
    """Of the projects in each framework's tests, the one with the most files."""
    yield pytest.param(WITH_A_LIBRARY, id="library")
    for module in pkgutil.iter_modules(frameworks.__path__):
        values = vars(importlib.import_module(f"{frameworks.__name__}.{module.name}")).values()
        projects = [each for each in values if is_project(each)]
        if projects:
            yield pytest.param(max(projects, key=len), id=module.name.removeprefix("test_"))


def is_project(value):
    return (
        isinstance(value, dict)
        and len(value) > 1
        and all(isinstance(text, str) and "." in path for path, text in value.items())
    )


def edited(rng, path, text, words):
    """None for a file that is deleted."""
    lines = text.split("\n")
    line, word = rng.randrange(len(lines)), rng.choice(re.findall(r"\w+", text) or ["none"])
    comment = "#" if path.endswith((".py", ".rb", ".toml", ".yml", ".properties")) else "//"
    above = int(text.startswith("<?php"))
    return rng.choice(
        [
            None,
            "\n".join([*lines[:above], f"{comment} {rng.choice(words)}", *lines[above:]]),
            "\n".join([*lines[:line], "", *lines[line:]]),
            "\n".join(lines[:line] + lines[line + 1 :]),
            "\n".join(lines[: line + 1] + lines[line:]),
            re.sub(rf"\b{word}\b", rng.choice(words), text),
            re.sub(rf"\b{word}\b", word[::-1], text),
        ]
    )


def questions(project, paths):
    hits = project.answer("search", query="*", mode="symbol", limit=999).hits
    for hit in hits:
        yield "references", {"target": f"{hit.path}:{hit.line}:{hit.column}", "possible": True}
    for path in paths:
        yield "references", {"target": path, "possible": True}
        text = (project.root / path).read_text() if (project.root / path).exists() else ""
        words = [(n, w) for n, s in enumerate(text.split("\n"), 1) for w in re.finditer(r"\w+", s)]
        for number, word in words[::7]:
            yield "definition", {"target": f"{path}:{number}:{word.start() + 1}"}


def answers(project, asked):
    found = {}
    for tool, arguments in asked:
        try:
            found[tool, repr(arguments)] = project.data(tool, **arguments)
        except Refusal as refusal:
            found[tool, repr(arguments)] = str(refusal)
    return found


def forget_everything(project):
    workspace = project.client._own_server._workspace
    with workspace._lock:
        workspace._snapshot = None


@pytest.mark.parametrize("files", list(applications()))
def test_any_edits_give_the_answers_of_a_fresh_index(project, new_project, files):
    check_edits(project, new_project, files)


@pytest.mark.parametrize("files", list(applications())[::5])
def test_so_do_they_if_terms_are_let_go_after_every_question(
    project, new_project, monkeypatch, files
):
    monkeypatch.setattr(analysis, "_HEAVIEST_TERMS", 0)
    monkeypatch.setattr(fact_store, "_TERMS_CAPACITY", 0)
    check_edits(project, new_project, files)


def check_edits(project, new_project, files):
    rng, fresh = random.Random(ROUNDS), new_project("project")
    files = {path: textwrap.dedent(text) for path, text in files.items()}
    paths = sorted(files)
    words = sorted({word for text in files.values() for word in re.findall(r"[A-Za-z]\w+", text)})
    answers(project.write(files), questions(project, paths))
    out_of_order = []
    for _ in range(ROUNDS):
        if out_of_order and rng.random() < 0.6:
            path = out_of_order.pop()
            project.write({path: files[path].encode()})
        path = rng.choice(paths)
        out_of_order.append(path)
        if (text := edited(rng, path, files[path], words)) is None:
            (project.root / path).unlink(missing_ok=True)
        else:
            project.write({path: text.encode()})
        forget_everything(fresh)
        every = list(questions(fresh, paths))
        asked = rng.sample(every, min(len(every), QUESTIONS * ROUNDS))
        asked.append(("search", {"query": "*", "kind": "route", "limit": 999}))
        assert answers(project, asked) == answers(fresh, asked[::-1]), (path, text)
