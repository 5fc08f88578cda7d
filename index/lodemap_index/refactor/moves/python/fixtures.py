"""pytest hands a test the fixtures of its own file and of the conftest.py files above it."""

import re
from collections.abc import Iterable, Iterator

from lodemap_index.model.declarations import END
from lodemap_index.model.exprs import Either
from lodemap_index.model.facts import Role, Site
from lodemap_index.refactor.moves.python.layout import folders_above
from lodemap_index.refactor.moves.python.program import Program, PythonFile
from lodemap_index.refactor.revision import Revision
from lodemap_index.resolve.values import Decl

SETS_UP = re.compile(
    rb"autouse *= *True|^pytestmark\b|^def (?:setUpModule|setup_(?:module|function)|pytest_\w+)\(",
    re.M,
)
"""What bears on tests that do not ask for it."""
_BY_STRING = re.compile(rb"""\b(?:usefixtures|getfixturevalue|lazy_fixture)\(\s*["'](\w+)""")


def conftests(program: Program, path: str) -> list[str]:
    above = (f"{folder}/conftest.py".lstrip("/") for folder in folders_above(path))
    return [each for each in above if program.has(each) and each != path]


def _requests(file: PythonFile) -> Iterator[tuple[Site, list[Decl]]]:
    for site in file.unit.facts.sites_between(0, END):
        if site.role == Role.READ and isinstance(file.unit.exprs[site.node], Either):
            yield site, file.program.query.resolver.site(file.unit, site).decls


def doubt_lost_fixtures(
    revision: Revision, before: Program, mark: int, paths: Iterable[str]
) -> None:
    """In some files, by their paths at a mark."""
    after, now = Program(revision.overlay), dict[str, dict[int, list[Decl]]]()
    for file in map(before.file, paths):
        for site, decls in _requests(file):
            path, at = revision.follow(file.path, site.start, mark)
            if not decls or not after.has(path):
                continue
            if path not in now:
                now[path] = {each.start: found for each, found in _requests(after.file(path))}
            was = {revision.follow(decl.unit.path, decl.binding.at, mark) for decl in decls}
            if was != {(decl.unit.path, decl.binding.at) for decl in now[path].get(at, ())}:
                revision.doubt(path, at, at + site.end - site.start, "no longer gets that fixture")
        for found in _BY_STRING.finditer(file.text):
            path, at = revision.follow(file.path, found.start(1), mark)
            name = found[1].decode()
            if after.has(path) and _is_offered(before, file.path, name) > _is_offered(
                after, path, name
            ):
                revision.doubt(path, at, at + len(found[1]), "no longer gets that fixture")


def _is_offered(program: Program, path: str, name: str) -> bool:
    return any(program.file(each).bindings(name) for each in (path, *conftests(program, path)))
