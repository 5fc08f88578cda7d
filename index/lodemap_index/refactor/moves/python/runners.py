"""What test runners go by: a file's name, and the fixtures in it and in each conftest.py above."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping

from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import END
from lodemap_index.model.exprs import Either
from lodemap_index.model.facts import Role, Site
from lodemap_index.refactor.moves.python.paths import folders_above
from lodemap_index.refactor.moves.python.program import Program, PythonFile
from lodemap_index.refactor.revision import Revision
from lodemap_index.resolve.values import Decl

_CONFTEST = "conftest.py"
_COLLECTED = re.compile(r"(^|/)(test[^/]*|[^/]*_test)\.py$")
_OWN_PATTERN = re.compile(r"(?i)(?:test(?:s|case)?|spec)\.py$")
_SETS_UP = re.compile(
    rb"(?m)autouse *= *True|^pytestmark\b|^def (?:setUpModule|setup_module|setup_function)\("
    rb"|^def pytest_(?:generate_tests|runtest_\w+)\("
)
_BY_STRING = re.compile(rb"\b(?:usefixtures|getfixturevalue|lazy_fixture)\(([^()]*)")
_QUOTED = re.compile(rb"""["'](\w+)["']""")
_LOST = "no longer gets that fixture"


def is_collected(path: str) -> bool:
    return bool(_COLLECTED.search(path))


def may_be_collected(path: str) -> bool:
    """Also by a pattern that the project gives its runner, such as `*_tests.py`."""
    return is_collected(path) or bool(_ending(path))


def _ending(path: str) -> str:
    found = _OWN_PATTERN.search(path)
    return found[0] if found else ""


def sets_up(code: bytes) -> bool:
    """Whether it bears on tests that do not ask for it."""
    return bool(_SETS_UP.search(code))


def _with_conftests(program: Program, path: str) -> list[str]:
    above = (posixpath.join(folder, _CONFTEST) for folder in folders_above(path))
    return [each for each in (path, *above) if program.has(each)]


def why_run_otherwise(
    before: Program, old: str, after: Program, new: str, moves: Mapping[str, str] = {}
) -> str:
    """Of tests that go from one path to another; empty if nothing changes for them."""
    if is_collected(old) and not is_collected(new):
        return f"test runners do not collect {posixpath.basename(new)}"
    if not is_collected(old) and not posixpath.basename(new).endswith(ending := _ending(old)):
        return f"the project's runner may collect only files that end in {ending}"
    was, now = (
        {path for path in _with_conftests(program, test) if sets_up(program.file(path).text)}
        for program, test in ((before, old), (after, new))
    )
    differing = {moves.get(path, path) for path in was} ^ now
    return f"the set-up in {min(differing)} bears on only one of its places" if differing else ""


def tests_affected(program: Program, moves: Mapping[str, str]) -> list[str]:
    """Those that move, or whose conftest.py does."""
    homes = tuple(path.removesuffix(_CONFTEST) for path in moves if path.endswith(_CONFTEST))
    paths = [
        path for path in program.query.snapshot.code if path in moves or path.startswith(homes)
    ]
    return [path for path in paths if program.has(path) and is_test_file(path)]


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
            if path not in now:
                now[path] = {each.start: found for each, found in _requests(after.file(path))}
            was = {revision.follow(decl.unit.path, decl.binding.at, mark) for decl in decls}
            name = file.text[site.start : site.end].decode()
            is_other = was != {(decl.unit.path, decl.binding.at) for decl in now[path].get(at, ())}
            if (was and is_other) or _is_lost(name, file, after.file(path)):
                revision.doubt(path, at, at + site.end - site.start, _LOST)
        lists = (call.span(1) for call in _BY_STRING.finditer(file.text))
        for found in (name for span in lists for name in _QUOTED.finditer(file.text, *span)):
            path, at = revision.follow(file.path, found.start(1), mark)
            if _is_lost(found[1].decode(), file, after.file(path)):
                revision.doubt(path, at, at + len(found[1]), _LOST)


def _is_lost(name: str, old: PythonFile, new: PythonFile) -> bool:
    """By its name alone, which also tells of a fixture that is imported."""
    was, now = (
        any(
            (each := file.program.file(path)).bindings(name) or each.star_with(name)
            for path in _with_conftests(file.program, file.path)
        )
        for file in (old, new)
    )
    return was and not now
