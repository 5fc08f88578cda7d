"""What a file is to its project. Most questions are about the product."""

import re
from enum import IntEnum
from functools import lru_cache

from lodemap_index.files.generated import is_vendored
from lodemap_index.files.is_test import is_test_file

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


@lru_cache(maxsize=1 << 16)
def role_of(path: str, is_prose: bool, looks_generated: bool) -> Role:
    if looks_generated or is_vendored(path):
        return Role.GENERATED
    if is_test_file(path):
        return Role.TEST
    return Role.PROSE if is_prose else Role.ASIDE if _ASIDE.search(path) else Role.PRODUCT
