"""A test's id is its file, then each name around it: `tests/test_a.py::TestCart::test_sum[2]`.

An id stands for every test whose id goes on from it.
"""

from collections.abc import Collection, Iterable, Iterator

JOIN = "::"


def file_of(test: str) -> str:
    return test.partition(JOIN)[0]


def names_of(test: str) -> list[str]:
    return test.split(JOIN)[1:]


def made_of(path: str, *names: str) -> str:
    return JOIN.join([path, *filter(None, names)])


def without_parameters(test: str) -> str:
    path, mark, rest = test.partition(JOIN)
    return path + mark + rest.partition("[")[0] if path.endswith(".py") else test


def enclosing(test: str) -> Iterator[str]:
    """An id, and then the ever wider ones that stand for it too."""
    yield test
    if (test := without_parameters(whole := test)) != whole:
        yield test
    # In `a:::b` the third colon may end one title or start the other, so both are given.
    end = len(test)
    while (end := test.rfind(JOIN, 0, end + 1)) >= 0:
        yield test[:end]


def is_among(test: str, chosen: Collection[str]) -> bool:
    return any(wider in chosen for wider in enclosing(test))


def unmatched(chosen: Iterable[str], tests: Iterable[str]) -> list[str]:
    """The ids that stand for none of some tests."""
    met = {wider for test in tests for wider in enclosing(test)}
    return [test for test in chosen if test not in met]


def by_file(tests: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for test in tests:
        found.setdefault(file_of(test), []).append(test)
    return found
