"""Cases about imports are written as diffs, on a `Revision` of a scratch workspace."""

import contextlib
import math
import re
import shutil
import threading
from pathlib import Path

import pytest

from lodemap_index.api.workspace import Query, Workspace
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.revision import Revision
from tests.conftest import scratch_homes
from tests.support.project import Project

_CASE = re.compile(r"(?m)^## (.*)\n((?:[^-+|\n].*\n)+)((?:[-+|].*\n)+)")


def cases_in(beside, folder):
    """A case is `## title`, then `path: argument`, then a diff."""
    return [
        pytest.param(*found[2].strip().split(": ", 1), found[3], id=f"{path.stem}: {found[1]}")
        for path in sorted(Path(beside).with_name(folder).glob("*.txt"))
        for found in _CASE.finditer(path.read_text())
    ]


def sides(diff):
    """The text before and after. `|` marks a line that stays."""
    lines = diff.split("\n")[:-1]
    return tuple("".join(f"{line[1:]}\n" for line in lines if line[0] != other) for other in "+-")


@pytest.fixture(scope="module")
def revision_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imports")
    project = Project(folder / "root")
    with (
        scratch_homes(folder) as home,
        contextlib.closing(Workspace(str(project.root), str(home))) as workspace,
    ):

        def query_of(snapshot):
            return Query(snapshot, workspace.fact_store, math.inf, threading.Event())

        def revision_of(files):
            for old in list(project.root.iterdir()):
                shutil.rmtree(old) if old.is_dir() else old.unlink()
            project.write({path: text.encode() for path, text in files.items()})
            return Revision(Overlay(query_of(workspace.current(math.inf, files)), query_of))

        yield revision_of
