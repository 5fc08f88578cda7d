"""Compare the builds that files are in. A constraint is spelled as after `//go:build`."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product

from lodemap_index.languages.go import builds

_IGNORE = "ignore"
_MOST_TAGS = 8
_ALSO = {"android": "linux", "illumos": "solaris", "ios": "darwin"}
_LINE = re.compile(rb"(?m)^//(?:go:build| \+build) .*\n")


def constraint_of(path: str, text: bytes) -> str:
    """What a file's name and its comment ask for together; empty if it is in every build."""
    return both([builds.written_constraint(text), in_name(path)])


def in_name(path: str) -> str:
    is_passed_over = posixpath.basename(path).startswith(("_", "."))
    return _IGNORE if is_passed_over else both(builds.tags_in_name(path))


def both(constraints: Iterable[str]) -> str:
    parts = list(dict.fromkeys(filter(None, constraints)))
    return " && ".join(f"({part})" if "||" in part and parts[1:] else part for part in parts)


def is_never_built(path: str, text: bytes) -> bool:
    constraint = constraint_of(path, text)
    return _IGNORE in constraint and implies(constraint, [_IGNORE])


def implies(constraint: str, options: Sequence[str]) -> bool:
    """Whether each build with a constraint has one of some others."""
    return not _is_possible((constraint,), tuple(options))


def are_same(one: str, other: str) -> bool:
    return one == other or (implies(one, [other]) and implies(other, [one]))


def overlap(one: str, other: str) -> bool:
    return _is_possible((one, other), ())


def lines_in(text: bytes, end: int) -> list[tuple[int, int]]:
    """The comments that constrain a file, whose package clause is at an offset."""
    return [found.span() for found in _LINE.finditer(text, 0, end)]


@lru_cache(maxsize=1024)
def _is_possible(wanted: tuple[str, ...], unwanted: tuple[str, ...]) -> bool:
    tags = set(builds.TAG.findall(" ".join(wanted + unwanted)))
    return any(
        all(builds.holds(each, build.__contains__) for each in wanted)
        and not any(builds.holds(each, build.__contains__) for each in unwanted)
        for build in _builds(tags)
    )


def _builds(tags: set[str]) -> Iterator[set[str]]:
    """One for each way in which some tags can be set."""
    systems = [{system, _ALSO.get(system, system)} for system in tags & builds.SYSTEMS]
    systems = [each | {"unix"} if each & builds.UNIXES else each for each in systems]
    processors = [{processor} for processor in tags & builds.PROCESSORS]
    free = sorted(tags - builds.SYSTEMS - builds.PROCESSORS - {"unix"})[:_MOST_TAGS]
    choices = [[set[str](), {tag}] for tag in free]
    for chosen in product([*systems, {"unix"}, set[str]()], [*processors, set[str]()], *choices):
        yield set[str]().union(*chosen)
