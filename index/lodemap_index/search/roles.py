"""What a file is to its project. Most questions are about the product."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import lru_cache

from lodemap_index.db.snapshot import Snapshot
from lodemap_index.files.generated import is_vendored, marked_in
from lodemap_index.files.is_test import is_test_file
from lodemap_index.search.chunks import Postings

ATTRIBUTES = ".gitattributes"
_marked = lru_cache(maxsize=8)(marked_in)
_ASIDE = re.compile(
    r"""(^|/)(examples?|samples?|docs?|bench\w*|locales?|legacy|deprecated)/
    | (^|/)(migrations?|migrate|versions)/V?\d | \.(css|d\.ts|pyi)$""",
    re.VERBOSE,
)


class Role(IntEnum):
    PRODUCT = 0
    TEST = 1
    PROSE = 2
    ASIDE = 3
    GENERATED = 4
    """Or bundled, or vendored."""


def roles_of(snapshot: Snapshot, postings: Mapping[str, Postings]) -> dict[str, Role]:
    return {
        path: Role.GENERATED if postings[path].is_generated else role
        for path, role in roles_by_path(snapshot, postings).items()
    }


def roles_by_path(snapshot: Snapshot, paths: Iterable[str]) -> dict[str, Role]:
    """Without the marks in a file that show it to be generated."""
    attributes = snapshot.text(ATTRIBUTES) if ATTRIBUTES in snapshot.entries else ""
    return {path: _role(path, snapshot.is_prose(path), attributes) for path in paths}


@lru_cache(maxsize=1 << 17)
def _role(path: str, is_prose: bool, attributes: str) -> Role:
    if is_vendored(path) or _marked(attributes).matching(path):
        return Role.GENERATED
    if is_test_file(path):
        return Role.TEST
    return Role.PROSE if is_prose else Role.ASIDE if _ASIDE.search(path) else Role.PRODUCT
