"""Write the pages. The same code and notes give the same bytes, and every name stays text."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from lodemap_base.wording import counted
from lodemap_index.api.types import WIKI_MARK, Architecture, EntryPoint, printable, shortened
from lodemap_index.api.workspace import Snapshot
from lodemap_server.api import mermaid

FILES_HEADING = "\n## Files\n"
_MOST_ENTRY_POINTS = 60
_MOST_SYMBOLS = 12
_MOST_NEIGHBOURS = 6
_MOST_TESTS = 10
_MARKUP = re.compile(r"[\\`*\[\]<>|~$&#!:@{}]|\b_|_\b")


@dataclass
class WikiPart:
    """A community or an area."""

    page: str
    name: str
    files: Sequence[str]
    entry_points: Sequence[EntryPoint]


@dataclass
class WikiInputs:
    snapshot: Snapshot
    architecture: Architecture
    to_root: str
    """The way from the wiki's folder to the root."""
    summaries: Mapping[tuple[str, int], str]
    """The first sentence of the doc of the symbol on a line."""
    tests: Mapping[str, Counter[str]]
    """For a file, the test files that use it, with how many of its symbols."""
    notes: Mapping[str, list[str]]


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def basis_of(snapshot: Snapshot, files: Iterable[str]) -> str:
    known = [snapshot.entries[p].digest if p in snapshot.entries else b"gone" for p in files]
    return hashlib.sha256(b"".join(known)).hexdigest()[:12]


def parts_of(architecture: Architecture) -> tuple[list[WikiPart], list[WikiPart]]:
    """The areas, and the communities by their ids."""
    taken: Counter[str] = Counter()

    def page(kind: str, name: str) -> str:
        stem = "-".join([kind, *re.findall(r"[a-z0-9]+", name.lower())])[:70]
        taken[stem] += 1
        return f"{stem}_{taken[stem]}.md" if taken[stem] > 1 else f"{stem}.md"

    areas = [
        WikiPart(page("area", a.name), a.name, a.files, a.entry_points) for a in architecture.areas
    ]
    points = [point for area in architecture.areas for point in area.entry_points]
    communities = []
    for each in architecture.communities:
        files = [file.path for file in architecture.files if file.community == each.id]
        own = [point for point in points if point.path in files]
        communities.append(WikiPart(page("community", each.name), each.name, files, own))
    return areas, communities


class Writer:
    def __init__(self, inputs: WikiInputs) -> None:
        self._inputs, self._architecture = inputs, inputs.architecture
        self._areas, self._communities = parts_of(inputs.architecture)

    def pages(self) -> dict[str, str]:
        parts = [*self._areas, *self._communities]
        return {"README.md": self._contents(), **{part.page: self._page(part) for part in parts}}

    def _contents(self) -> str:
        sections = [
            _section(
                title,
                [f"- {_page_link(part)}: {counted(len(part.files), 'file')}" for part in parts],
                about,
            )
            for title, about, parts in (
                ("Areas", "What the product offers, from its entry points.", self._areas),
                (
                    "Communities",
                    "Files that belong together, from their references.",
                    self._communities,
                ),
            )
        ]
        return f"{WIKI_MARK}; edits are overwritten. -->\n\n# Architecture\n" + "".join(sections)

    def _page(self, part: WikiPart) -> str:
        basis = basis_of(self._inputs.snapshot, part.files)
        uses, users = self._neighbours(part)
        tests = sum(
            (self._inputs.tests.get(path, Counter()) for path in part.files), Counter[str]()
        )
        notes = [line for path in part.files for line in self._inputs.notes.get(path, ())]
        by_use = sorted(tests, key=lambda path: (-tests[path], path))
        return "".join(
            [
                f"{WIKI_MARK} from {basis}; edits are overwritten. -->\n\n# {escaped(part.name)}\n",
                _section("Entry points", _cut(self._entry_points(part), _MOST_ENTRY_POINTS)),
                _section("Key symbols", self._symbols(part)),
                _section("Dependencies", self._dependencies(part, uses, users)),
                _section(
                    "Tests",
                    _cut([f"- {self._link(path)}" for path in by_use], _MOST_TESTS)
                    or ["No test file uses its symbols by name."],
                ),
                _section("Files", [f"- {self._link(path)}" for path in part.files]),
                _section("Notes", [f"- {escaped(line)}" for line in dict.fromkeys(notes)]),
            ]
        )

    def _link(self, path: str, line: int = 0, text: str = "") -> str:
        address = quote(f"{self._inputs.to_root}/{path}")
        if line:
            address += f"#L{line}"
        return f"[{escaped(text or path)}]({address})"

    def _entry_points(self, part: WikiPart) -> list[str]:
        return [
            f"- {point.kind} {self._link(point.path, point.line, point.label)}"
            + (f": {escaped(point.handler)}" if point.handler else "")
            for point in part.entry_points
        ]

    def _symbols(self, part: WikiPart) -> list[str]:
        files, lines = set(part.files), []
        own = [spot for spot in self._architecture.symbols if spot.path in files]
        for spot in own[:_MOST_SYMBOLS]:
            summary = self._inputs.summaries.get((spot.path, spot.line), "")
            used = f"used by {counted(spot.users, 'file')}"
            line = f"- {self._link(spot.path, spot.line, spot.name)}, {spot.kind}, {used}"
            lines.append(line + (f": {escaped(shortened(summary, 140))}" if summary else ""))
        return lines

    def _neighbours(self, part: WikiPart) -> tuple[Counter[int], Counter[int]]:
        """The communities of the other files that it uses, and that use it."""
        inside, uses, users = set(part.files), Counter[int](), Counter[int]()
        for link in self._architecture.links:
            source, target = (
                self._architecture.files[link.source],
                self._architecture.files[link.target],
            )
            if source.path in inside and target.path not in inside:
                uses[target.community] += 1
            elif target.path in inside and source.path not in inside:
                users[source.community] += 1
        return uses, users

    def _dependencies(self, part: WikiPart, uses: Counter[int], users: Counter[int]) -> list[str]:
        lines, edges, own = [], [], mermaid.Box(part.page, part.name)
        for title, counts in ("Uses", uses), ("Used by", users):
            ranked = [(self._communities[number], count) for number, count in counts.most_common()]
            if ranked:
                listed = "; ".join(f"{_page_link(other)} ({count})" for other, count in ranked)
                lines += [f"{title}, with the number of links between files: {listed}.", ""]
            for other, _ in ranked[:_MOST_NEIGHBOURS]:
                box = mermaid.Box(title + other.page, other.name)
                edges.append((own, box) if counts is uses else (box, own))
        lines = lines or ["It is linked to no other part.", ""]
        return [*lines, "```mermaid", mermaid.diagram(edges, [own]), "```"]


def _page_link(part: WikiPart) -> str:
    return f"[{escaped(part.name)}]({part.page})"


def _cut(lines: list[str], most: int) -> list[str]:
    return [*lines[:most], f"- and {len(lines) - most} more"] if len(lines) > most else lines


def _section(title: str, lines: list[str], about: str = "") -> str:
    lead = f"{about}\n\n" if about else ""
    return f"\n## {title}\n\n{lead}" + "\n".join(lines) + "\n" if lines else ""
