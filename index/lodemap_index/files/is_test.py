"""What counts as a test file, and which language's rules for tests a file is under."""

import re
from functools import lru_cache

from lodemap_index.languages.registry import BY_DIALECT, LANGUAGES, dialect_of
from lodemap_index.languages.rules import TestRules

_IN_ANY_LANGUAGE = (
    r"(^|/)(tests?|__tests__|spec|testdata)/|[._-](test|spec)\.\w+$|[A-Za-z.]Tests/|(^|/)Tests/"
)
_PATTERNS = _IN_ANY_LANGUAGE, *[language.test_rules.file_pattern for language in LANGUAGES]
_TEST_FILE = re.compile("|".join(filter(None, _PATTERNS)))


@lru_cache(maxsize=1 << 16)
def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


@lru_cache(maxsize=1 << 16)
def test_rules_of(path: str) -> TestRules:
    """By the name alone, as the file may have been deleted."""
    language = BY_DIALECT.get(dialect_of(path, b""))
    return language.test_rules if language else TestRules()
