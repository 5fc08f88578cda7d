"""How a workspace names things and lays out its tests, by majority."""

import re
from collections import Counter, defaultdict

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file

_STYLES = {
    "UPPER_CASE": re.compile(r"[A-Z][A-Z0-9_]+"),
    "snake_case": re.compile(r"[a-z0-9]+(_[a-z0-9]+)+"),
    "camelCase": re.compile(r"[a-z][a-z0-9]*[A-Z][A-Za-z0-9]*"),
    "PascalCase": re.compile(r"[A-Z][A-Za-z0-9]*"),
    "kebab-case": re.compile(r"[a-z0-9]+(-[a-z0-9]+)+"),
}
_GROUPS = {
    "function": "functions",
    "method": "functions",
    "class": "types",
    "struct": "types",
    "constant": "constants",
}
_TEST_MARK = re.compile(r"(?i)^test_|[._-]?(tests?|spec)\.\w+$")
_TEST_FOLDER = re.compile(r"(?:^|/)(tests?|__tests__|spec)/")
_FEWEST = 3


def conventions(query: Query) -> list[str]:
    styles: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for path, outline in query.outlines(
        [p for p in query.snapshot.code if not is_test_file(p)]
    ).items():
        language = query.snapshot.entries[path].dialect
        named = [(_GROUPS[s.kind], s.name) for s in outline.symbols if s.kind in _GROUPS]
        for group, name in (
            [*named, ("files", path.rpartition("/")[2].partition(".")[0])] if named else ()
        ):
            # A name of one lower-case word fits several styles, so it has no vote.
            style = next(
                (key for key, form in _STYLES.items() if form.fullmatch(name.strip("_"))), ""
            )
            if style:
                styles[language][group][style] += 1
    found = [
        f"{language}: {', '.join(leading)}"
        for language, groups in sorted(styles.items())
        if (
            leading := [
                f"{g} {_majority(v)}" for g, v in sorted(groups.items()) if v.total() >= _FEWEST
            ]
        )
    ]
    return found + _test_layout([path for path in query.snapshot.code if is_test_file(path)])


def _test_layout(tests: list[str]) -> list[str]:
    places, patterns = Counter[str](), Counter[str]()
    for path in tests:
        name = path.rpartition("/")[2]
        if mark := _TEST_MARK.search(name):
            folder = _TEST_FOLDER.search(path)
            places[f"in {folder[1]}/" if folder else "beside the code"] += 1
            is_prefix = mark[0].lower() == "test_"
            patterns[
                f"{mark[0]}*.{name.rpartition('.')[2]}"
                if is_prefix
                else ("*" if mark.start() else "") + mark[0]
            ] += 1
    return [f"tests: {_majority(places)}, named {_majority(patterns)}"] if places else []


def _majority(votes: Counter[str]) -> str:
    ((leader, count),) = votes.most_common(1)
    return f"{leader} ({count / votes.total():.0%})"
