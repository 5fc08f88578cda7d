"""Turn one edit of a symbol into a splice."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from lodemap_base.errors import Refusal, quoted
from lodemap_index.model.declarations import DATA_KINDS, Symbol
from lodemap_index.model.locations import shortened
from lodemap_index.navigation.names import FoundSymbol
from lodemap_index.refactor import edit_targets, trivia
from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.indentation import fitted
from lodemap_index.refactor.overlay import Overlay, edit_rules_of
from lodemap_index.refactor.splices import Splice, line_at, line_end, line_start
from lodemap_index.syntax.tree import SyntaxTree

_SEPARATOR = re.compile(rb"(?:[ \t]*[,;])?")
_LEADING_BLANKS = re.compile(rb"\A(?:[ \t]*\n)+")
_CLOSES = re.compile(rb"\s*(?:[)\]}]|@?end\b|</|\Z)")
_OPENS = re.compile(rb"[{(>]\s*\Z|\A@")
_HEREDOC = re.compile(rb"<<[-~]?[\"'`A-Za-z_]")
_LONGEST_DECORATOR = 60


@dataclass
class Placement:
    splice: Splice
    body: tuple[int, int]
    """Where the new code is once the splice is made."""
    remarks: list[str] = field(default_factory=list)


class _Kept(NamedTuple):
    """A declaration's decorators as they are written: before its modifiers, and among them."""

    leading: bytes
    modifiers: bytes
    inner: bytes

    def before(self, code: bytes) -> bytes:
        shared = self.modifiers if code.startswith(self.modifiers) else b""
        return self.leading + shared + self.inner + code[len(shared) :]


class Placer:
    """A symbol in a text that may have changed below it."""

    def __init__(self, overlay: Overlay, target: str, anchor: EditTarget, text: bytes) -> None:
        self._overlay, self._target, self._anchor, self._text = overlay, target, anchor, text
        self._path, self._symbol = anchor.path, anchor.symbols[0]
        self._rules = edit_rules_of(overlay.query, anchor.path)
        self._is_prose = self._symbol.kind == "section"
        self.start = trivia.with_decorators(self._rules, text, anchor.start)
        self.end = self.start + len(text[self.start : anchor.end].rstrip())
        self._indent = trivia.indent_at(text, self.start)
        self._prefix = text[line_start(text, self.start) : self.start].strip()

    @property
    def top(self) -> int:
        """Where it starts with its comments."""
        return self.start if self._is_prose else trivia.comments_above(self._text, self.start)

    @property
    def bottom(self) -> int:
        """Where its last line ends."""
        return trivia.block_end(self._rules, self._text, self.start, self._past_heredocs())

    def check_has_own_lines(self) -> None:
        self._check_is_alone()
        if self._shares_line():
            raise Refusal(
                f"{quoted(self._target)} shares its line with other code; give it lines of its own"
            )

    def replaced(self, given: bytes | None, drops_decorators: bool) -> Placement:
        """With no body, only the decorators change."""
        text, start = self._text, self.start
        old, head = trivia.decorators_at(self._rules, text, start)
        if old and (self._rules.indentation_is_syntax or not text[head : head + 1].isalpha()):
            head = max(head, self._symbol.signature[0])  # Past an unusual form of decorator.
        inner, modifiers = trivia.among_modifiers(self._rules, text, head)
        if given is None:
            bare = text[head : self.end]
            for each in inner:
                bare = re.sub(re.escape(each) + rb"\s*", b"", bare, count=1)
            remarks = [f"dropped {_listed(old + inner)}"] if old or inner else []
            return Placement(Splice(start, self.end, bare), (start, start + len(bare)), remarks)
        body = _trimmed(given)
        if not drops_decorators and self._is_as_read(body):
            return Placement(Splice(start, start, b""), (self._anchor.start, self.end))
        placed = self._body_in_place(body)
        if old or inner or self._anchor.symbols[1:]:
            kept = _Kept(text[start:head], modifiers, b"".join(each + b" " for each in inner))
            self._settle_decorators(placed, old + inner, kept, drops_decorators)
        return placed

    def inserted_before(self, given: bytes) -> Placement:
        if self._prefix and self._shares_line():
            raise self._crowded()
        at = line_start(self._text, self.top)
        body = self._fitted(given, Splice(at, at, self._indent), b"\n")
        start = at + len(self._indent)
        return self._soundest(
            Placement(
                Splice(at, at, self._indent + new + self._gap(body)), (start, start + len(new))
            )
            for new in (body, self._ended(body, b","))
        )

    def inserted_after(self, given: bytes) -> Placement:
        if self._code_after(self._past_heredocs()) and self._shares_line():
            raise self._crowded()
        at = self.bottom
        body = self._fitted(given, Splice(at, at, b"\n" + self._indent), b"")
        end = self._past_separator(self.end)
        separator, rest = self._text[self.end : end].strip(), self._text[end:at]

        def placed(start: int, lead: bytes, new: bytes) -> Placement:
            lead += self._gap(body) + self._indent
            first = start + len(lead)
            return Placement(Splice(start, at, lead + new), (first, first + len(new)))

        # In a list, the new member takes over the separator or terminator that the old one had.
        listed = placed(self.end, b"," + rest, self._ended(body, separator))
        return self._soundest([placed(at, b"", body), listed])

    def deleted(self) -> Placement:
        text, start = self._text, self.start
        self._check_is_alone()
        if self._shares_line() and (self._prefix or self._code_after(self.end)):
            end = self._past_separator(self.end)
            if self._code_after(self.end) and end > self.end:
                end = len(text) - len(text[end:].lstrip(b" \t"))
            elif self._prefix:
                # The last of a list goes with the comma before it, and leaves the terminator.
                start = len(text[:start].rstrip(b" \t"))
                is_last = text.endswith(b",", 0, start)
                start, end = (start - 1, self.end) if is_last else (start, end)
            return Placement(Splice(start, end, b""), (start, start))
        is_documented = self._symbol.doc is not None and self._symbol.doc[1] <= start
        top = self.top if is_documented else start
        first, last = self._with_blanks(line_start(text, top), self.bottom)
        remarks = ["its comment went with it"] if top < start else []
        options = [Placement(Splice(first, last, b""), (first, first), remarks)]
        comma = len(text[:top].rstrip()) - 1
        if text[self.end : self._past_separator(self.end)].endswith(b";"):
            # What ends a list stays, as after the last constant of a Java enum.
            splice = Splice(comma if text.startswith(b",", comma) else top, self.end, b"")
            options.append(Placement(splice, (splice.start, splice.start), remarks))
        return self._soundest(options)

    # Lists

    def _soundest(self, options: Iterable[Placement]) -> Placement:
        """The first, unless it makes a syntax error that another does not."""
        plain, *others = options
        path, overlay = self._path, self._overlay
        if not others or not overlay.outline(path, plain.splice.on(self._text)).problem:
            return plain
        before = len(overlay.syntax(path, self._text).errors)
        for option in plain, *others:
            if len(overlay.syntax(path, option.splice.on(self._text)).errors) <= before:
                return option
        return plain

    def _ended(self, body: bytes, separator: bytes) -> bytes:
        """With a separator before any comment at its end, unless it has one."""
        last = line_start(body, len(body))
        comments = [c.start() for c in self._rules.comment.finditer(body, last)]
        at = next((c for c in comments if body[c - 1 : c].isspace()), len(body))
        code = body[:at].rstrip()
        return body if code.endswith((b",", b";")) else code + separator + body[len(code) :]

    # Replacing

    def _is_as_read(self, body: bytes) -> bool:
        text, start = self._text, self._anchor.start
        lines = text[line_start(text, start) : line_end(text, self.end)]
        return body.strip() in (lines.strip(), text[start : self.end])

    def _body_in_place(self, body: bytes) -> Placement:
        """`read` gives whole lines, so a body may repeat what shares them with the symbol."""
        text, start, end, remarks = self._text, self.start, self.end, []
        if self._prefix and body.lstrip().startswith(self._prefix):
            start = line_start(text, start) + len(self._indent)
        elif self._replaces_comment(body.lstrip()):
            start = self.top
            if not body.lstrip().startswith(text[start : self.start].rstrip()):
                remarks.append("its comment is replaced too")
        if b"\n" in body or not _HEREDOC.search(body):
            end = self._past_heredocs()
        stop = line_end(text, end)
        suffix = text[end:stop].strip()
        body = self._fitted(body, Splice(start, end, b""), b"\n" if suffix else b"")
        if not suffix:
            splice = Splice(start, end, body)
        elif body.endswith(suffix) and _is_as_open(body, text[start:stop], text[start:end]):
            splice = Splice(start, start + len(text[start:stop].rstrip()), body)
        else:
            splice = Splice(start, stop, self._with_suffix(body, start, end))
        return Placement(splice, (start, start + len(body)), remarks)

    def _replaces_comment(self, body: bytes) -> bool:
        """Whether a body brings a new version of the comment above, which `read` does not show."""
        old = self._text[self.top : self.start].strip()
        if not old or not self._rules.comment.match(body):
            return False
        if trivia.is_doc(old, 0) and trivia.is_doc(body, 0):
            return True
        words = [re.findall(rb"\w+", line_at(each, 0)) for each in (old, body)]
        lines = {line.strip() for line in body.split(b"\n")}
        is_repeated = all(line.strip() in lines for line in old.split(b"\n"))
        return is_repeated or words[0][:1] == words[1][:1] == [self._symbol.name.encode()]

    def _with_suffix(self, body: bytes, start: int, end: int) -> bytes:
        """The body, then what followed the symbol: one separator, any code, and one comment."""
        text, middle = self._text, self._past_separator(end)
        syntax = self._overlay.syntax(self._path, Splice(start, end, body + b"\n").on(text))
        at = syntax.comment_around(start + len(body) - 1)
        code = body if at is None else body[: max(0, at - start)].rstrip()
        comment, rest = body[len(code) :], text[middle : line_end(text, end)]
        separator = b"" if code.endswith((b",", b";")) else text[end:middle]
        if self._code_after(end):
            neighbour = (text[end:middle] + b" ").split() + rest.split()[:1]
            if middle > end and b"\n" not in body and b" ".join(neighbour) + b" " in body + b" ":
                raise Refusal(
                    f"the body for {quoted(self._target)} repeats {neighbour[-1].decode()}, which"
                    " shares its line; leave that out, or keep the rest of the line as it is"
                )
            return code + separator + rest + comment
        # A comment on the last statement of a block is part of what is replaced.
        is_inner = self._rules.indentation_is_syntax and self._symbol.kind not in DATA_KINDS
        return code + separator + (comment or (b"" if is_inner and b"\n" in body else rest))

    def _settle_decorators(
        self, placed: Placement, old: list[bytes], kept: _Kept, drops: bool
    ) -> None:
        text, (start, end) = placed.splice.on(self._text), placed.body
        symbols = self._overlay.outline(self._path, text).symbols
        inside = sorted([s for s in symbols if start <= s.at < end], key=lambda s: s.at)
        outermost = [s for s in inside if not any(_is_within(s, other) for other in inside)]
        same = [symbol for symbol in outermost if symbol.name == self._symbol.name]
        if self._anchor.symbols[1:] and len(same or outermost) < 2:
            raise self._ambiguous(", as the body declares only one of them")
        is_data = self._symbol.kind in DATA_KINDS
        heirs = same or [s for s in outermost if (s.kind in DATA_KINDS) == is_data]
        at = max(start, heirs[0].start) if heirs else start
        at = trivia.with_decorators(self._rules, text, at, floor=start)
        new, head = trivia.decorators_at(self._rules, text, at)
        new = new + trivia.among_modifiers(self._rules, text, head)[0] if heirs else []
        if old and heirs and not new and not drops:
            splice, cut = placed.splice, at - placed.splice.start
            placed.splice = splice._replace(text=splice.text[:cut] + kept.before(splice.text[cut:]))
            placed.body = start, end + len(kept.leading + kept.inner)
            placed.remarks.append(f"kept {_listed(old)}; `drop_decorators` drops them")
        elif gone := [each for each in old if each.split() not in [d.split() for d in new]]:
            placed.remarks.append(f"dropped {_listed(gone)}")

    # Layout

    def _fitted(self, given: bytes, lead: Splice, trail: bytes) -> bytes:
        def probe(body: bytes) -> tuple[SyntaxTree, int]:
            text = lead._replace(text=lead.text + body + trail).on(self._text)
            return self._overlay.syntax(self._path, text), lead.start + len(lead.text)

        if self._is_prose:
            return _trimmed(given).lstrip()
        return fitted(_trimmed(given), self._indent, self._text, self._rules, probe)

    def _gap(self, body: bytes) -> bytes:
        """The line breaks between the symbol and a new neighbour, after those that it has."""
        text, first, last = self._text, line_start(self._text, self.top), self.bottom
        are_one_liners = b"\n" not in body + text[self.start : self.end]
        if are_one_liners and (self._symbol.kind in DATA_KINDS or self._indent):
            return b"\n"
        above = text.count(b"\n", trivia.blanks_above(text, first), first)
        below = text.count(b"\n", last, trivia.blanks_below(text, last))
        usual = 2 if self._rules.indentation_is_syntax and not self._indent else 1
        return b"\n" * (1 + min([count for count in (above, below) if count] or [usual]))

    def _with_blanks(self, first: int, last: int) -> tuple[int, int]:
        """Whole lines, with the blank ones on the side where they are no longer needed."""
        text, depth = self._text, len(self._indent)
        above, below = trivia.blanks_above(text, first), trivia.blanks_below(text, last)
        previous = line_at(text, max(0, above - 1))
        following = text[below + 1 : line_end(text, below + 1)]
        is_first = not above or len(trivia.indent_of(previous)) < depth or _OPENS.search(previous)
        is_last = len(trivia.indent_of(following)) < depth or _CLOSES.match(following)
        if is_last or (not is_first and first - above < below - last):
            first = above
        else:
            last = below
        # A file that lacks its final newline goes on lacking it.
        return (max(0, first - 1), last) if last == len(text) else (first, last + 1)

    def _past_heredocs(self) -> int:
        if not _HEREDOC.search(self._text, line_start(self._text, self.end), self.end):
            return self.end
        return self._overlay.syntax(self._path, self._text).past_heredocs(self.end)

    def _past_separator(self, at: int) -> int:
        return found.end() if (found := _SEPARATOR.match(self._text, at)) else at

    def _code_after(self, at: int) -> bool:
        end = line_end(self._text, at)
        return trivia.past_comments(self._rules, self._text, self._past_separator(at)) < end

    def _shares_line(self) -> bool:
        """False where what is before it on the line is only its modifiers, and nothing follows."""
        return self._code_after(self.end) or not re.fullmatch(rb"[\w \t]*", self._prefix)

    # Refusals

    def _check_is_alone(self) -> None:
        outline = self._overlay.query.outline(self._path)
        anchor, symbol = self._anchor, self._symbol
        if anchor.symbols[1:] and not edit_targets.is_one_function(self._overlay.query, anchor):
            raise self._ambiguous("")
        others = [
            other.name
            for other in outline.symbols
            if other.parent == symbol.parent
            and (other.kind == symbol.kind or {other.kind, symbol.kind} <= DATA_KINDS)
            and other.name != symbol.name
            and other.end == symbol.end
        ]
        if others:
            raise Refusal(
                f"{quoted(self._target)} is declared together with {', '.join(others[:5])};"
                " replace it with a declaration of those alone"
            )

    def _ambiguous(self, why: str) -> Refusal:
        found = [FoundSymbol(self._path, symbol) for symbol in self._anchor.symbols]
        return edit_targets.ambiguous(self._overlay.query, self._target, found, why)

    def _crowded(self) -> Refusal:
        return Refusal(
            f"{quoted(self._target)} shares its line with other code, so no line can go next to"
            " it; replace it, or the symbol around it"
        )


def _trimmed(body: bytes) -> bytes:
    return _LEADING_BLANKS.sub(b"", body).rstrip()


def _is_within(inner: Symbol, outer: Symbol) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and inner.start > outer.at


def _is_as_open(body: bytes, lines: bytes, extent: bytes) -> bool:
    """Whether a body's last `}` is the one that followed the symbol, rather than its own."""

    def depth(text: bytes) -> int:
        return sum(map(text.count, b"([{")) - sum(map(text.count, b")]}"))

    return abs(depth(body) - depth(lines)) <= abs(depth(body) - depth(extent))


def _listed(decorators: list[bytes]) -> str:
    return ", ".join(
        shortened(" ".join(d.decode().split()), _LONGEST_DECORATOR) for d in decorators
    )
