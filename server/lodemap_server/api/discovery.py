"""The tests that an editor's test explorer lists."""

from msgspec import Struct

from lodemap_server.api.operation import Answer, Operation, Request


class DiscoveredRequest(Request):
    path: str = ""
    """Asks for that file alone."""
    known: dict[str, str] = {}
    """The stamp of each file that the asker has. Those that are still right are left out."""


class DeclaredTest(Struct):
    """A test, or a group of them. It comes after the groups that hold it."""

    id: str
    line: int
    end_line: int


class DiscoveredFile(Struct):
    path: str
    stamp: str
    project: str
    tests: list[DeclaredTest]
    """A test whose name is computed has the id of what holds it, which may be the file."""


class TestedProject(Struct):
    label: str
    folder: str
    runner: str


class Discovered(Answer):
    projects: list[TestedProject] = []
    files: list[DiscoveredFile] = []
    gone: list[str] = []
    """Those of the known files that can no longer hold tests."""


DISCOVER = Operation("editor.discover", DiscoveredRequest, Discovered, timeout=3)
