"""The signatures of the call at the cursor, as they are written, and the parameter that is due."""

import re
from typing import NamedTuple

from lodemap_index.completion.call_site import CallSite, Signature, call_around, signatures_of
from lodemap_index.completion.probe import Probe, word_at
from lodemap_index.db.query import Query
from lodemap_index.languages.spec import PRELUDE
from lodemap_index.model.declarations import CLASS_KINDS, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.model.locations import shortened
from lodemap_index.model.regions import Span
from lodemap_index.navigation import places
from lodemap_index.navigation.docs import doc_of
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.resolve import calls
from lodemap_index.resolve.callees import parameter_at
from lodemap_index.resolve.values import Decl

_TOKEN = re.compile(rb"[=-]>|(?<=[\w:])<|[()\[\]{},>]")
_ANNOTATED = re.compile(r"(\*{0,2}\w+: )(?:\w+\.)?Annotated\[")
_STRING = re.compile(r'""".*?"""|"[^"]*[(),\[\]][^"]*"')
_MODIFIERS = re.compile(r"@\w+(\([^)]*\))?|\b(public|protected|private|static|final|abstract)\b")
_LONGEST_PARAMETER = 100
_LONGEST_LIST = 60_000
_MOST_SIGNATURES = 30


class Shown(NamedTuple):
    head: str
    pieces: list[str]
    """What is between its brackets. Python's `*` and `/` are pieces, and no parameters."""
    names: list[str]
    """Each piece's parameter, if it is one."""
    tail: str
    active: int | None
    """A piece."""
    doc: str
    dialect: str


def signature_help(overlay: Overlay, path: str, cursor: int) -> tuple[list[Shown], int]:
    """With the number of the one that fits best."""
    text, language = overlay.query.source(path).data, overlay.query.snapshot.language(path)
    if language is None or not language.is_program:
        return [], 0
    word = word_at(text, cursor, language)
    probe = Probe(overlay, path, word, text[word.start : word.end].decode(errors="ignore"))
    if probe.unit.facts.regions("comment").around(word.start) or not (site := call_around(probe)):
        return [], 0
    found = [e for e in signatures_of(probe, site.call) if e.decl.unit.path != PRELUDE]
    found = found[:_MOST_SIGNATURES]
    due = [_due(each, site) for each in found]
    chosen = calls.signatures_called(probe.r, probe.unit, site.call) if language.overloads else []
    last = max(0, len(site.call.args) - len(site.call.keywords) - 1)
    fits = [
        (bool(parameter), bool(parameter_at(each.parameters, last)), each.decl in chosen)
        for each, parameter in zip(found, due, strict=True)
    ]
    best = fits.index(max(fits)) if fits else 0
    return [_shown(probe.query, site, *each) for each in zip(found, due, strict=True)], best


def _due(signature: Signature, site: CallSite) -> Decl | None:
    listed = signature.parameters
    if site.keyword:
        named = [p for p in listed if p.binding.name.lstrip("$") == site.keyword]
        return next(iter(named + [p for p in listed if p.binding.flags & Flag.KEYWORD_REST]), None)
    if site.follows_keyword and not signature.decl.unit.language.overloads:
        return None  # Only a keyword would say which it is.
    if signature.decl.unit.language.overloads and site.position < len(listed):
        return listed[site.position]  # Swift's labels are required, but keep to their order.
    return parameter_at(listed, site.position)


def _shown(query: Query, site: CallSite, signature: Signature, due: Decl | None) -> Shown:
    decl, listed = signature
    source, symbol = query.source(decl.unit.path), places.symbol_of(query, decl)
    head, tail = site.name, ""
    spans, close = ([], 0) if decl.binding.kind in CLASS_KINDS else _pieces(query, decl)
    pieces: list[tuple[str, Decl | None]] = []
    for start, end in spans:
        own = [p for p in listed if start <= p.binding.at < end]
        text = _unannotated(_tidy(query, decl, start, end))
        if (
            own
            or (text and not decl.binding.params)
            or (text in ("*", "/") and (pieces or text == "*"))
        ):
            pieces.append((shortened(text, _LONGEST_PARAMETER), own[0] if own else None))
    if not spans:
        pieces = [(_alone(query, parameter), parameter) for parameter in listed]
    if symbol and symbol.signature[0] < close < symbol.signature[1]:
        tail = (
            _tidy(query, decl, close + 1, symbol.signature[1])
            .rstrip(" =;:,{")
            .removesuffix("=>")
            .rstrip()
        )
        tail = shortened(f" {tail}" if tail[:1] not in (":", "") else tail, _LONGEST_PARAMETER)
        is_led = decl.unit.language.overloads and decl.binding.type != NONE
        result = _MODIFIERS.sub("", source.text(symbol.signature[0], symbol.at)).split()
        if is_led and result and result[-1] not in ("fun", "func", "def"):
            head = " ".join([*result, head])
    doc = doc_of(query, [decl])
    owners = [parameter for _, parameter in pieces]
    active = owners.index(due) if due and due in owners else None
    if not decl.binding.params and spans and site.position < len(pieces):
        active = site.position  # Where a parameter has no type, a language may not list it.
    return Shown(
        head,
        [text for text, _ in pieces],
        [each.binding.name if each else "" for each in owners],
        tail,
        active,
        doc.text,
        doc.dialect,
    )


def positional_only(query: Query, signature: Signature) -> int:
    """How many parameters are before a `/`."""
    decl = signature.decl
    if decl.unit.path == PRELUDE or decl.binding.kind in CLASS_KINDS:
        return 0
    data = query.source(decl.unit.path).data
    marks = [start for start, end in _pieces(query, decl)[0] if data[start:end].strip() == b"/"]
    return sum(each.binding.at < marks[0] for each in signature.parameters) if marks else 0


def _pieces(query: Query, function: Decl) -> tuple[list[Span], int]:
    """What the commas of its list of parameters divide, and the place of the closing bracket."""
    unit, binding = function.unit, function.binding
    data = query.source(unit.path).data
    later = [at for number in binding.params if (at := unit.bindings[number].at) >= binding.at]
    prose = [unit.facts.regions(kind) for kind in ("comment", "string")]
    opened: list[bytes] = []
    cuts: list[int] = []
    for token in _TOKEN.finditer(data, binding.at, binding.at + _LONGEST_LIST):
        mark, at = token[0], token.start()
        if len(mark) > 1 or any(regions.around(at) for regions in prose):
            continue
        if not opened and later and at > later[0]:
            break  # Its parameter has no brackets, as in `x => x`.
        if mark in b"([{<":
            cuts = cuts if opened else [at]
            opened.append(mark)
        elif mark == b",":
            cuts += [at] if len(opened) == 1 else []
        elif opened and (mark != b">" or opened[-1] == b"<"):
            while opened.pop() == b"<" and mark != b">" and opened:
                pass  # That was a comparison.
            if not opened and mark == b")" and (not later or at > later[0]):
                return [(a + 1, b) for a, b in zip(cuts, [*cuts[1:], at], strict=True)], at
    return [], 0


def _tidy(query: Query, decl: Decl, start: int, end: int) -> str:
    """Some source on one line, with no comments."""
    data, comments = query.source(decl.unit.path).data, decl.unit.facts.regions("comment")
    for first, last in comments.before(end):
        if last <= start:
            break
        data, end = data[:first] + data[last:end], end - (last - first)
    text = " ".join(data[start:end].decode(errors="replace").split())
    return places.SLACK.sub("", text)


def _unannotated(parameter: str) -> str:
    """`a: T = 1` for `a: Annotated[T, ...] = 1`, where FastAPI keeps pages of docs."""
    if (found := _ANNOTATED.match(parameter)) is None:
        return parameter
    rest, depth, cut = _STRING.sub("…", parameter[found.end() :]), 0, 0
    for at, mark in enumerate(rest):
        depth += (mark in "([{") - (mark in ")]}")
        cut = cut or (at if mark == "," and not depth else 0)
        if depth < 0:
            return found[1] + rest[: cut or at].strip() + rest[at + 1 :]
    return parameter


def _alone(query: Query, parameter: Decl) -> str:
    symbol = places.symbol_of(query, parameter) if parameter.binding.type != NONE else None
    text = places.signature(query, parameter.unit.path, symbol) if symbol else ""
    return text or parameter.binding.name
