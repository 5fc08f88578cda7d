"""Short ways to save and look at notes."""

import contextlib
import sqlite3
from subprocess import CompletedProcess

from click.testing import CliRunner

from lodemap.main import lodemap
from lodemap_base.errors import Refusal


def save(project, text, **arguments):
    return project.answer("remember", text=text, **arguments).ids[0]


def opened(project, key):
    (note,) = project.answer("recall", ids=[key]).notes
    return note


def found(project, query="", **arguments):
    return [note.id for note in project.answer("recall", query=query, **arguments).notes]


def rate(project, key, verdict, **more):
    return project.answer("feedback", items=[{"id": key, "verdict": verdict, **more}])


def store_of(home):
    return home / "data/memory.sqlite"


def sql(home, statement, *values):
    with contextlib.closing(sqlite3.connect(store_of(home))) as db, db:
        return db.execute(statement, values).fetchall()


def command(project, *arguments, **env):
    """A command in this process, which spares its start."""
    with contextlib.chdir(project.root):
        result = CliRunner(env=env).invoke(lodemap, arguments)
    assert isinstance(result.exception, Refusal | SystemExit | None), result.exception
    refusal = str(result.exception) if isinstance(result.exception, Refusal) else ""
    return CompletedProcess(arguments, result.exit_code, result.stdout, result.stderr + refusal)
