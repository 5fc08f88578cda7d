"""Find the strings in a file that name other files.

Patterns find them, so that a whole workspace can be searched without parsing it. `is_real` then
tells, for the few that matter, whether one only stands in a comment or in another string.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from lodemap_index.refactor.overlay import Overlay

COMPONENTS = (".vue", ".svelte", ".astro")
STYLE_SHEETS = (".css", ".scss", ".sass", ".less")


class Kind(Enum):
    MODULE = auto()
    """A specifier."""
    MOCK = auto()
    """That of a module which a test replaces."""
    PLACE = auto()
    """The exact path of a file or a folder, from the folder of the file that has it."""
    PATTERN = auto()
    """A glob, or the start of a computed specifier, with a `*` for each part that varies."""
    OTHER = auto()
    """It starts like a relative path, and nothing tells what it is relative to."""


class Literal(NamedTuple):
    kind: Kind
    text: str
    start: int
    end: int
    """For a pattern, that of its fixed folders."""
    separator: str = "/"
    """Between its steps: `join(__dirname, "..", "a")` has `", "`."""


_STRING = rb"""(?P<quote>["'`])(?P<text>(?:(?!(?P=quote))[^\n\\])*)(?P=quote)"""
_GAP = rb"(?:\s|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/|//[^\n]*\n)*+"
_CALL = rb"\s*(?:<[^\n;]{0,200}?>)?\(" + _GAP
_RUNNER = rb"(?:jest|vi|vitest)\s*\.\s*"
_LEADS = {
    "mock": rb"(?:%b(?:mock|doMock|setMock|unstable_mockModule)|mock\.module)%b(?:import\()?"
    % (_RUNNER, _CALL),
    "module": rb"(?:from|import|declare\s+module)%b|(?:import|require|(?:require|meta)\.resolve"
    rb"|%b(?:(?:require|import)(?:Actual|Mock)|unmock|doUnmock|dontMock|\w+MockFromModule))%b"
    % (_GAP, _RUNNER, _CALL),
    "glob": rb"meta\.glob(?:Eager)?%b\[?\s*" % _CALL,
    "context": rb"require\.context" + _CALL,
    "url": rb"new\s+URL" + _CALL,
    "joined": rb"(?:__dirname|meta\.dirname)\s*[,+]\s*",
    "place": rb"reference\s+path\s*=\s*|(?:templateUrl|styleUrls?)\s*:\s*\[?\s*",
}
_LED = re.compile(
    rb"(?<![\w$])(?=[_cdfijmnrstv])(?:%b)%b"
    % (b"|".join(b"(?P<%b>%b)" % (k.encode(), v) for k, v in _LEADS.items()), _STRING)
)
_NEXT = re.compile(rb"\s*,\s*" + _STRING)
_FROM_OWN_URL = re.compile(rb"\s*,\s*import\.meta\.url")
_CONTINUED = re.compile(rb"\s*\+")
_RELATIVE = re.compile(rb"""(["'`])(\.\.?/[^\n"'`\\$*]+)\1""")
_IN_MARKUP = re.compile(
    rb"""(?:(?<![:\w-])src=["']|url\(\s*["']?|@(?:import|use|forward)\s+["'])(\.\.?/[^\s"'()]+)"""
)
_SUBSTITUTION = re.compile(r"\$\{[^}]*\}")
_FIXED_FOLDERS = re.compile(r"(?:[^*?{\[/]*/)*")
_IN_JSDOC = re.compile(rb"(?:\{[^@]*\bimport\(\s*|@import\b[^@]*\bfrom\s*).\Z")


def literals_in(path: str, text: bytes) -> list[Literal]:
    found: dict[int, Literal] = {}
    if path.endswith((*COMPONENTS, *STYLE_SHEETS)):
        for match in _IN_MARKUP.finditer(text):
            found[match.start(1)] = Literal(Kind.PLACE, match[1].decode(), *match.span(1))
    if not path.endswith(STYLE_SHEETS):
        for match in _overlapping(_LED, text):
            found |= {each.start: each for each in _led(text, match) if each.start not in found}
        joined = [each for each in found.values() if each.separator != "/"]
        for match in _RELATIVE.finditer(text):
            if not any(each.start <= match.start(2) < each.end for each in joined):
                other = Literal(Kind.OTHER, match[2].decode(), *match.span(2))
                found.setdefault(other.start, other)
    return [found[start] for start in sorted(found)]


def is_real(overlay: Overlay, path: str, literal: Literal) -> bool:
    """Whether the code has it, or a comment that the compiler reads."""
    if path.endswith(STYLE_SHEETS) or (path.endswith(COMPONENTS) and literal.kind is Kind.PLACE):
        return True
    text = overlay.query.source(path).data
    tree = overlay.syntax(path, text)
    if (comment := tree.comment_around(literal.start)) is not None:
        if text.startswith(b"///", comment):
            return literal.kind is Kind.PLACE
        return bool(_IN_JSDOC.search(text, comment, literal.start))
    node = tree.root.descendant_for_byte_range(literal.start, literal.start + 1)
    if node is None or node.type == "jsx_text":
        return False
    if node.type == "string_fragment":
        return node.start_byte >= literal.start - 1  # Past a glob's `!`, or a leading `/`.
    return node.parent is not None  # A component's markup is blank in its tree.


def _overlapping(pattern: re.Pattern[bytes], text: bytes) -> Iterator[re.Match[bytes]]:
    """One match may run over another, as in `f("import", require("./a"))`."""
    at = 0
    while match := pattern.search(text, at):
        yield match
        at = match.start() + 1


def _led(text: bytes, match: re.Match[bytes]) -> Iterator[Literal]:
    lead = next(name for name in _LEADS if match[name] is not None)
    written, (start, end) = match["text"].decode(), match.span("text")
    if lead == "url" and not _FROM_OWN_URL.match(text, match.end()):
        return
    if lead == "joined":
        yield from _joined(text, match)
    elif lead == "context":
        yield Literal(Kind.PATTERN, f"{written.rstrip('/')}/**", start, end)
    elif lead == "glob":
        for each in _listed(text, match):
            glob = each["text"].decode().removeprefix("!")
            yield _pattern(glob, each.end("text") - len(glob.encode()))
    elif "${" in written or _CONTINUED.match(text, match.end()):
        rest = "*" if _CONTINUED.match(text, match.end()) else ""
        yield _pattern(_SUBSTITUTION.sub("*", written) + rest, start)
    elif lead in ("url", "place"):
        for each in _listed(text, match):
            if ":" not in (place := each["text"].decode()) and not place.startswith("/"):
                yield Literal(Kind.PLACE, place, *each.span("text"))
    else:
        yield Literal(Kind.MOCK if lead == "mock" else Kind.MODULE, written, start, end)


def _listed(text: bytes, first: re.Match[bytes]) -> list[re.Match[bytes]]:
    found = [first]
    while following := _NEXT.match(text, found[-1].end()):
        found.append(following)
    return found


def _joined(text: bytes, first: re.Match[bytes]) -> Iterator[Literal]:
    """The strings that follow `__dirname`, as one path."""
    parts = _listed(text, first) if b"," in first["joined"] else [first]
    written = "/".join(part["text"].decode() for part in parts)
    start = first.start("text") + written.startswith("/")
    written = written.removeprefix("/")
    if "*" in written or "${" in written:
        if not parts[1:]:
            pattern = _pattern(_SUBSTITUTION.sub("*", written), start)
            yield pattern._replace(text=f"./{pattern.text}")
    elif written:
        between = text[first.end("text") : parts[1].start("text")] if parts[1:] else b"/"
        yield Literal(Kind.PLACE, written, start, parts[-1].end("text"), between.decode())


def _pattern(pattern: str, start: int) -> Literal:
    return Literal(Kind.PATTERN, pattern, start, start + len(fixed_folders(pattern).encode()))


def fixed_folders(pattern: str) -> str:
    """Its start, up to the last slash before anything that varies."""
    match = _FIXED_FOLDERS.match(pattern)
    return match[0] if match else ""
