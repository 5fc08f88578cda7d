"""Refuse a text that has a syntax error which the old one did not."""

from collections import Counter
from collections.abc import Sequence

from lodemap_index.editing.customs import customs_of
from lodemap_index.editing.drafting import Desk
from lodemap_index.editing.splices import Shift, Splice, line_at
from lodemap_index.editing.syntax import Syntax
from lodemap_index.errors import Refusal, quoted
from lodemap_index.navigation.paths import printable
from lodemap_index.text.source import Source


def check_syntax(
    desk: Desk, path: str, text: bytes, splices: Sequence[Splice], has_new_code: bool
) -> None:
    """Compiling every file of a wide rename would cost much, and find nothing."""
    language = desk.query.snapshot.language(path)
    if language is None or language.name == "markdown":  # Any text is Markdown.
        return
    old, source = desk.query.source(path).data, Source(text)
    error_in = customs_of(desk.query, path).error_in
    is_suspect = bool(desk.outline(path, text).problem)
    problem = error_in(text) if is_suspect or has_new_code else None
    if problem and (earlier := error_in(old)) and _is_old(old, earlier, source, problem, splices):
        problem = None
    if problem is None and is_suspect and (new := desk.syntax(path, text)).errors:
        at = _new_error(desk.syntax(path, old), new, Shift(splices))
        problem = None if at is None else (source.line_of(at), "")
    if problem is not None:
        line, message = problem
        cause = f" ({message})" if message else ""
        raise Refusal(
            f"the edit would leave a syntax error{cause} at line {line} of the new"
            f" {printable(path)}: {quoted(source.line(line).strip())}; correct it and send it again"
        )


def _is_old(
    old: bytes,
    earlier: tuple[int, str],
    new: Source,
    problem: tuple[int, str],
    splices: Sequence[Splice],
) -> bool:
    """A compiler stops at the first error, so mending one may bring the next to light."""
    start = new.offset(problem[0], 1)
    end = new.offset(problem[0] + 1, 1)
    if new.line(problem[0]) == Source(old).line(earlier[0]):
        return True
    shift = Shift(splices)
    is_mended = not shift.keeps(Source(old).offset(earlier[0], 1))
    return is_mended and not any(first < end and start < last for first, last in shift.written())


def _new_error(old: Syntax, new: Syntax, shift: Shift) -> int | None:
    """An error is known by its line. Far from the edit, recovery may only have moved an old one."""
    known = Counter(line_at(old.text, start).strip() for start, _ in old.errors)
    fresh = []
    for start, end in new.errors:
        line = line_at(new.text, start).strip()
        known[line] -= 1
        if known[line] < 0:
            fresh.append((start, end))
    written = shift.written()
    inside = [at for at, _ in fresh if any(first <= at <= last for first, last in written)]
    if inside:
        return inside[-1] if len(fresh) > len(inside) else inside[0]
    is_worse = len(new.errors) > len(old.errors) or new.damage > old.damage + sum(
        last - first for first, last in written
    )
    if not is_worse:
        return None
    return fresh[0][0] if fresh else written[0][0]
