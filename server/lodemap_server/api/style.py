"""How answers look: plain for agents and pipes, coloured on a terminal."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from msgspec import Struct

from lodemap_base.wording import counted, some
from lodemap_index.api.types import Declaration, printable

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Style(Struct, frozen=True):
    colour: bool = False

    def path(self, path: str) -> str:
        return self._paint(35, printable(path))

    def lines(self, first: int, last: int = 0) -> str:
        return self._paint(32, f"{first}-{last}" if last > first else str(first))

    def place(self, path: str, first: int, last: int = 0) -> str:
        return f"{self.path(path)}:{self.lines(first, last)}"

    def name(self, text: str) -> str:
        return self._paint(1, text)

    def match(self, text: str) -> str:
        return self._paint(31, text)

    def notice(self, text: str) -> str:
        return self._paint(33, text)

    def code(self, text: str) -> str:
        """A file's text, whose escape sequences must not drive the terminal."""
        return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text) if self.colour else text

    def declaration(self, found: Declaration) -> str:
        """A declaration without its path."""
        if found.kind == "route":
            what = f"route {self.name(found.name)} {self.code(found.signature)}".rstrip()
            return f"{self.lines(found.line, found.end_line)} {what}"
        own = found.name.rpartition(".")[2] if found.kind != "test" else found.name
        before, name, after = _split_at_name(found.signature, own)
        if found.kind in ("module", "test") or not name:
            before, after = f"{found.kind} ", ""
        # A receiver in the signature already says whose method it is.
        has_receiver = name and before.rstrip().endswith(")") and "(" in before
        what = self.code(before) + self.name(own if has_receiver else found.name) + self.code(after)
        return f"{self.lines(found.line, found.end_line)} {what}"

    def declarations(self, found: Iterable[Declaration]) -> list[str]:
        return self.by_file([(each.path, self.declaration(each)) for each in found])

    def candidates(
        self, found: Sequence[Declaration], total: int, state: str = "ambiguous"
    ) -> list[str]:
        shown = (f"{len(found)} of " if len(found) < total else "") + counted(total, "candidate")
        return [
            self.notice(f"{state}: {shown}; ask again with one as path:line"),
            *self.declarations(found),
        ]

    def by_file(self, rows: Sequence[tuple[str, str]]) -> list[str]:
        """Rows that start with a line number, under or after their file, whichever is shorter."""
        lines = []
        for path, group in groupby(rows, lambda row: row[0]):
            first, *more = [text for _, text in group]
            if more:
                lines += [self.path(path), *[f" {text}" for text in (first, *more)]]
            else:
                lines.append(f"{self.path(path)}:{first}")
        return lines

    def some(self, paths: Sequence[str], most: int = 5) -> str:
        return some(list(map(printable, paths)), most)

    def _paint(self, code: int, text: str) -> str:
        return f"\x1b[{code}m{self.code(text)}\x1b[0m" if self.colour and text else text


def _split_at_name(signature: str, name: str) -> tuple[str, str, str]:
    qualifiers = r"(?:\w+\.|\w+(?:<[^<>()]*>)?::)*"
    found = re.search(rf"(?<![\w$]){qualifiers}{re.escape(name)}(?![\w$])", signature)
    return (signature[: found.start()], name, signature[found.end() :]) if found else ("", "", "")
