"""Take names out of import statements, and the statements that are left with none."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from lodemap_index.languages.import_syntax.written import Span, Written
from lodemap_index.model.imports import ImportedName, ImportStatement
from lodemap_index.refactor.imports.name_lists import without_items
from lodemap_index.refactor.imports.reading import ImportFile, import_file
from lodemap_index.refactor.imports.wrapping import laid_out, width_for
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Shift, Splice, applied, line_at, line_end, line_start
from lodemap_index.refactor.trivia import blanks_above, blanks_below

_SEPARATOR = re.compile(rb"[ \t]*;?[ \t]*")
_FOR_THE_NEXT_LINE = re.compile(
    rb"disable-next|@ts-(ignore|expect-error)|noinspection|-ignore\b|shellcheck "
)
_OPENS = re.compile(rb"[({:]\s*$|^\s*<script|^[\x1e\x1f]")
_CLOSES = re.compile(rb"\s*([)}]|</script|---)")


def remove_imports(
    revision: Revision,
    paths: Iterable[str],
    is_dropped: Callable[[str, ImportStatement, ImportedName], bool],
) -> None:
    splices = {}
    for path in paths:
        if file := import_file(revision.overlay, path):
            dropped = {
                name
                for each in file.imports
                for name in each.statement.names
                if is_dropped(path, each.statement, name)
            }
            splices[path] = (
                without(file, dropped, width_for(revision.query, file)).splices if dropped else []
            )
    revision.splice(splices)


def rewritten(
    overlay: Overlay, path: str, statement: ImportStatement, keep: Sequence[ImportedName]
) -> Splice:
    """A statement with fewer names. It spans the statement, or its lines if nothing is left."""
    file = import_file(overlay, path)
    assert file is not None, "it has a statement"
    splices = without(file, {*statement.names} - {*keep}, width_for(overlay.query, file)).splices
    start = min([statement.start, *(splice.start for splice in splices)])
    end = max([statement.end, *(splice.end for splice in splices)])
    growth = sum(splice.growth for splice in splices)
    return Splice(start, end, applied(splices, file.text)[start : end + growth])


def without(file: ImportFile, dropped: Collection[ImportedName], width: int) -> ImportFile:
    """The statements that lose some of their names are laid out anew."""
    splices = _cuts(file, dropped)
    shift, changed = Shift(splices), file.after(splices)
    shortened = {
        each.declaration: each
        for each in reversed(file.imports)
        if any(each.declaration[0] < splice.start < each.declaration[1] for splice in splices)
    }
    for (start, _), old in sorted(shortened.items(), reverse=True):
        changed = laid_out(changed, shift.landed(start), width, (file, old))
    names = (name for each in changed.imports for name in each.statement.names)
    needless = {n for n in names if file.syntax.is_needless(file.parsed, changed.parsed, n)}
    return without(changed, needless, width) if needless else changed


def _cuts(file: ImportFile, dropped: Collection[ImportedName]) -> list[Splice]:
    touched = [each for each in file.imports if any(n in dropped for n in each.statement.names)]
    names = [name for each in file.imports for name in each.statement.names]

    def is_emptied(span: Span) -> bool:
        inside = [name for name in names if span[0] <= name.start < span[1]]
        return bool(inside) and all(name in dropped for name in inside)

    gone: dict[Span, Written] = {}
    splices: set[Splice] = set()
    for written in touched:
        if span := _emptied(written, is_emptied):
            gone[span] = written
            continue
        for listed in (*written.outer, *filter(None, [written.names])):
            items = [item for item in listed.items if is_emptied(item)]
            if items and len(items) < len(listed.items):
                splices.update(without_items(file.text, listed, items))
    return sorted([*splices, *_without_statements(file, gone)])


def _emptied(written: Written, is_emptied: Callable[[Span], bool]) -> Span | None:
    """A declaration that has other things than imports in its list is never emptied."""
    if written.outer and not all(map(is_emptied, written.outer[0].items)):
        return None
    return next(filter(is_emptied, (written.declaration, written.span)), None)


def _without_statements(file: ImportFile, gone: Mapping[Span, Written]) -> Iterator[Splice]:
    spans: list[Span] = []
    for span, written in gone.items():
        start, end = _extent(file, span)
        if written.block[:1] == (span,) and all(each in gone for each in written.block):
            yield Splice(*span, file.syntax.empty_block)
            continue
        if spans and not file.text[spans[-1][1] : start].strip(b" \t\n"):
            start = spans.pop()[0]
        spans.append((start, end))
    for start, end in spans:
        yield Splice(*_with_its_lines(file, start, end), b"")


def _extent(file: ImportFile, statement: Span) -> Span:
    """With its separator, the comment on its line, and one above that is about that line."""
    text, (start, end) = file.text, statement
    comment = file.comment_after(end)
    end = separator.end() if (separator := _SEPARATOR.match(text, end)) else end
    if text[line_start(text, start) : start].strip():
        return start, end
    above = next(file.comments_above(start), None)
    if above and _FOR_THE_NEXT_LINE.search(text, *above):
        start = above[0]
    return start, comment[1] if comment and comment[1] <= line_end(text, end) else end


def _with_its_lines(file: ImportFile, start: int, end: int) -> Span:
    """Of the blank lines on both sides, those of one side stay."""
    text = file.text
    first, last = line_start(text, start), line_end(text, end)
    before, after = text[first:start], text[end:last]
    if after.strip():
        return start, end
    if before.strip():
        code = before.rstrip().removesuffix(b";") if file.syntax.empty_block else before.rstrip()
        return first + len(code), last
    top, bottom = blanks_above(text, first), blanks_below(text, last)
    is_last = bottom + 1 >= len(text) or _CLOSES.match(line_at(text, bottom + 1))
    if not top or (top == first and _OPENS.search(line_at(text, top - 1))):
        first, last = (top if is_last else first), bottom
    elif is_last or bottom - last >= first - top:
        first = top
    else:
        last = bottom
    return first, min(last + 1, len(text))
