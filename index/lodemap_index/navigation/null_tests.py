"""Tell from the text before a name whether a test has ruled its nulls out.

The resolver has no such narrowing, since a null has no members for it to find.
"""

import re

from lodemap_index.db.query import Query

_FUNCTIONS = ("function", "method", "constructor", "property")
_FARTHEST = 20_000
_LEAVES = re.compile(r"(return|raise|throw|continue|break)\b")


def may_be_tested(query: Query, path: str, name: str, at: int) -> bool:
    word = rf"\b{re.escape(name)}\b"
    tests = rf"\b(if|elif|while|assert|not|and)\b.*{word}|![\w.]*{word}|{word}\s*([!=]=|&&|\?\s)"
    return re.search(tests, _before(query, path, at)) is not None


def is_ruled_out(query: Query, path: str, name: str, at: int) -> bool:
    """By an `if` around the place, an `assert` above it, or an `if` above it that leaves."""
    *lines, own = _before(query, path, at).split("\n")
    receiver = re.search(r"[\w.$]{0,100}$", own)
    subject = rf"(?<![\w.]){re.escape((receiver[0] if receiver else '') + name)}"
    is_some = rf"{subject}( is not None| != (None|null|undefined))?"
    is_null = rf"(not |!){subject}|{subject}( is None| == (None|null|undefined))"
    proves = re.compile(
        rf"(}} else )?(if|elif|while|assert) \(?{is_some}(\)? ?[:{{,]|$| and | && )"
    )
    guards = re.compile(
        rf"if \(?(?:{is_null})(?:(?: or | \|\| )[^:{{]*)?(?::|\)) *{{? *(?P<then>.*)"
    )
    margin, last_inside = _indent(own + "."), ""
    inner: int | None = None
    for line in reversed(lines):
        if re.fullmatch(r"[});]*|(#|//).*", words := line.strip()):
            continue
        if re.search(rf"{subject}\b[\w, ]* [-+|?]*=(?!=)", words):
            return False
        if (indent := _indent(line)) > margin:
            if inner is None or indent < inner:  # The last statement of the block, so far.
                inner, last_inside = indent, words
            continue
        is_above = indent == margin
        if proves.match(words) and is_above == words.startswith("assert"):
            return not re.search(r" or |\|\|", words)
        if (
            is_above
            and (guard := guards.match(words))
            and _LEAVES.match(guard["then"] or last_inside)
        ):
            return True
        margin, inner, last_inside = indent, None, ""
    return False


def _before(query: Query, path: str, at: int) -> str:
    """From the start of the function."""
    symbols = query.outline(path).symbols
    starts = [s.start for s in symbols if s.start <= at < s.end and s.kind in _FUNCTIONS]
    return query.snapshot.source(path).text(max(min(starts, default=0), at - _FARTHEST), at)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
