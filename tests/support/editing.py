import contextlib
import shutil

import pytest

from tests.conftest import scratch_homes
from tests.support.project import Project


def text(target, old, new):
    return {"target": target, "old": old, "new": new}


class Bench:
    """An emptied workspace that the tests of a module share, to save starting a server for each."""

    def __init__(self, project):
        self.project, self.root = project, project.root

    def write(self, files):
        self.project.write(files)
        return self

    def text(self, path):
        return (self.root / path).read_bytes().decode()

    def bytes(self):
        files = [path for path in self.root.rglob("*") if path.is_file()]
        return {str(path.relative_to(self.root)): path.read_bytes() for path in files}

    def edit(self, *edits, **edit):
        return self.project.ask("edit", edits=[*edits] or [edit])

    def data(self, *edits, **edit):
        return self.project.data("edit", edits=[*edits] or [edit])

    def refusal(self, *edits, **edit):
        before = self.bytes()
        message = self.project.refusal("edit", edits=[*edits] or [edit])
        assert self.bytes() == before
        return message


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editing")
    with scratch_homes(folder), contextlib.closing(Project(folder / "project")) as project:
        yield project


@pytest.fixture
def bench(shared_project):
    yield Bench(shared_project)
    shutil.rmtree(shared_project.root.with_name("home") / "cache/reads", ignore_errors=True)
    for path in sorted(shared_project.root.rglob("*"), reverse=True):
        path.rmdir() if path.is_dir() and not path.is_symlink() else path.unlink()
