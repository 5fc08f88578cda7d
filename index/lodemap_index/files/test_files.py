"""The one rule for what counts as a test file."""

import re
from functools import lru_cache

_TEST_FILE = re.compile(
    r"(^|/)(tests?|__tests__|spec|testdata)/"
    r"|(^|/)(test_[^/]*|tests|conftest)\.py$"
    r"|[._-](test|spec)\.\w+$"
    r"|[a-z0-9_](Tests?|Spec)\.(java|kt|scala|cs|swift|php|cls|mm?)$"
    r"|[A-Za-z.]Tests/|(^|/)Tests/"
)


@lru_cache(maxsize=1 << 16)
def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))
