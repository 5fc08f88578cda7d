"""The format of `tests/cases`, which `tests/cases/README.md` describes."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

_MARKER = re.compile(r"([\w$]+)@(def|ref|maybe|external|text)\b((?:~\w+)*)")
OF_A_SITE = ("receiver unknown", "through an import that could not be followed")
"""The reasons that `@maybe` stands for. `test_mentions.py` has the others."""


class Mark(NamedTuple):
    kind: str
    labels: list[str]
    place: tuple[str, int, int]
    """A path, and a line and a code-point column that start at 1."""


@dataclass
class Case:
    name: str
    files: dict[str, str] = field(default_factory=dict)
    marks: list[Mark] = field(default_factory=list)

    def places(self, kind, label):
        return sorted(m.place for m in self.marks if m.kind == kind and label in m.labels)


def load(folder: Path):
    cases = []
    for page in sorted(folder.glob("*.txt")):
        for block in re.split(r"(?m)^=== ", page.read_text("utf-8"))[1:]:
            title, *parts = re.split(r"(?m)^--- (.*)\n", block)
            case = Case(f"{page.stem}: {title.splitlines()[0]}")
            for path, text in zip(parts[::2], parts[1::2], strict=True):
                rows = enumerate(text.split("\n"), 1)
                case.files[path] = "\n".join(_unmarked(case, path, *row) for row in rows)
            cases.append(case)
    return cases


def _unmarked(case, path, number, line):
    while found := _MARKER.search(line):
        labels = found[3].split("~")[1:] or [found[1]]
        case.marks.append(Mark(found[2], labels, (path, number, found.start() + 1)))
        line = line[: found.end(1)] + line[found.end() :]
    return line
