"""Indent a body to fit its place, sparing what strings hold."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import accumulate, pairwise

from lodemap_index.languages.rules import EditRules
from lodemap_index.refactor.trivia import decorators_at, indent_of, past_comments
from lodemap_index.syntax.tree import SyntaxTree

Probe = Callable[[bytes], tuple[SyntaxTree, int]]
"""Parses the file with some text in the body's place, and says where that starts."""

_CLOSER = re.compile(rb"\s*(?:[)\]}{]|end\b|\*)")
_SPACED = re.compile(rb"(?m)^  +[^\s*]")
_TABBED = re.compile(rb"(?m)^\t+\S")
_STATEMENTS = ("expression_statement", "block", "module")
_SAMPLE = 200_000


def fitted(body: bytes, indent: bytes, file: bytes, rules: EditRules, probe: Probe) -> bytes:
    """The body from its first character on, for a place that `indent` already precedes."""
    first, *rest = body.split(b"\n")
    base, unit = indent_of(first), _unit(file)
    ours, theirs = (_TABBED, _SPACED) if unit == b"\t" else (_SPACED, _TABBED)
    is_foreign = bool(theirs.search(body)) and not ours.search(body) and _is_uniform(file, theirs)
    first = first[len(base) :]
    if not rest or (base == indent and not is_foreign):
        return b"\n".join([first, *rest])
    spared = _spared(first, rest, base, indent, rules, probe)
    code = [line for n, line in enumerate(rest) if n not in spared and line.strip()]
    if not base and _has_lost_only_its_first_indent(body, code, indent, unit, rules):
        base = indent
    own = _unit(b"\n".join([base + first, *code])) if is_foreign else unit
    moved = [
        line if n in spared else _shifted(line, base, indent, own, unit)
        for n, line in enumerate(rest)
    ]
    return b"\n".join([first, *moved])


def _shifted(line: bytes, base: bytes, indent: bytes, own: bytes, unit: bytes) -> bytes:
    if not line.strip() or not line.startswith(base):
        return line
    line, levels = line[len(base) :], 0
    while own != unit and line.startswith(own):
        line, levels = line[len(own) :], levels + 1
    return indent + unit * levels + line


def _unit(text: bytes) -> bytes:
    """The usual step of indentation."""
    indents = [indent_of(line) for line in text[:_SAMPLE].split(b"\n") if line.strip()]
    steps = Counter(
        below[len(above) :]
        for above, below in pairwise(indents)
        if below.startswith(above) and below[len(above) :] not in (b"", b" ")
    )
    usual = steps.most_common(1)[0][0] if steps else b"    "
    return b"\t" if b"\t" in usual else usual


def _is_uniform(file: bytes, other: re.Pattern[bytes]) -> bool:
    """Whether a file is indented, and hardly ever in the other way."""
    others = len(other.findall(file))
    return len(_TABBED.findall(file)) + len(_SPACED.findall(file)) > 20 * others


def _has_lost_only_its_first_indent(
    body: bytes, code: Sequence[bytes], indent: bytes, unit: bytes, rules: EditRules
) -> bool:
    """As when a text was copied from its first letter on, or trimmed."""
    if not indent or not code or not all(line.startswith(indent) for line in code):
        return False
    least = min(len(indent_of(line)) for line in code)
    if least != len(indent):
        return least == len(indent + unit)
    # Lines at the place's own depth are its inside, unless they go on with its first line.
    head = decorators_at(rules, body, past_comments(rules, body, 0))[1]
    if b"\n" in body[:head]:
        return True
    outermost = [line for line in code if len(indent_of(line)) == least]
    return bool(
        _CLOSER.match(outermost[0]) if rules.indentation_is_syntax else _CLOSER.match(code[-1])
    )


def _spared(
    first: bytes, rest: Sequence[bytes], base: bytes, indent: bytes, rules: EditRules, probe: Probe
) -> Collection[int]:
    """The lines that start inside a string. Shifting them all would break a here document."""
    lines = list(rest)
    syntax, start = probe(b"\n".join([first, *lines]))
    if syntax.errors:
        shifted = [_shifted(line, base, indent, b"", b"") for line in rest]
        other, _ = probe(b"\n".join([first, *shifted]))
        if other.damage < syntax.damage:
            syntax, lines = other, shifted
    strings: dict[int, list[int]] = {}
    docs: dict[int, bytes] = {}
    starts = accumulate([len(line) + 1 for line in lines], initial=start + len(first) + 1)
    for number, at in zip(range(len(lines)), starts, strict=False):
        if (string := syntax.string_around(at)) is not None and string.start_byte >= start:
            strings.setdefault(string.start_byte, []).append(number)
            if rules.indentation_is_syntax and string.parent and string.parent.type in _STATEMENTS:
                docs.setdefault(string.start_byte, indent_of(rest[number - 1]) if number else base)
    return {
        number
        for at, numbers in strings.items()
        # A docstring that is laid out with the code reads the same wherever it moves.
        if at not in docs or not all(rest[n].startswith(docs[at]) or not rest[n] for n in numbers)
        for number in numbers
    }
