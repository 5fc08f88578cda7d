"""Refuse a text that has a new syntax error, or in which other declarations lose their place."""

from collections import Counter
from collections.abc import Sequence

from lodemap_base.errors import quoted
from lodemap_base.optional_parts import YAML
from lodemap_index.db.query import Query
from lodemap_index.files.text.source import Source
from lodemap_index.model.declarations import DATA_KINDS, Symbol
from lodemap_index.model.locations import printable
from lodemap_index.model.outline import Outline
from lodemap_index.refactor.data_files import lacks_parser, new_data_error
from lodemap_index.refactor.objections import Objections
from lodemap_index.refactor.overlay import edit_rules_of
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Shift, Splice, line_at
from lodemap_index.syntax.tree import SyntaxTree


def check_syntax(revision: Revision, path: str, has_new_code: bool, objections: Objections) -> None:
    """A file as it now stands in a revision may have no error that it did not start with."""
    overlay, file = revision.overlay, revision.files[path]
    old, text, splices = file.original, file.text, file.splices
    if file.is_new:
        old, splices = b"", [Splice(0, 0, text)]
    language, source = overlay.query.snapshot.language(path), Source(text)
    if language is None and lacks_parser(path):
        objections.warn(f"the syntax of {printable(path)} is not checked, as {YAML.problem}")
    elif language is None and (error := new_data_error(path, old, text)):
        invalid = f"the edit would leave {printable(path)} invalid ({error})"
        objections.refuse(invalid, "correct it and send it again", rests_on_error=True)
    if language is None or language.edit_rules.accepts_any_text:
        return
    if path.endswith(".ipynb") and file.is_new:  # It is given as JSON, and read as its cells.
        return
    was_sound = file.is_new or not revision.base.outline(file.origin, old).problem
    is_sound = not overlay.outline(path, text).problem
    # A rename makes an error only with a word that the grammar reserves, and mends none.
    if not has_new_code and (is_sound or not was_sound):
        return
    rules = edit_rules_of(overlay.query, path)
    error_in = rules.error_in
    problem = error_in(text)
    if problem and (earlier := error_in(old)) and _is_old(old, earlier, source, problem, splices):
        problem = None
    if problem is None and not is_sound and (new := overlay.syntax(path, text)).errors:
        at = _new_error(overlay.syntax(path, old), new, Shift(splices))
        problem = None if at is None else (source.line_of(at), "")
    rests_on_error = problem is not None or not is_sound
    if problem is None and rules.only_declares:
        strays, known = (overlay.syntax(path, each).outermost_statements() for each in (text, old))
        if len(strays) > len(known):
            problem = source.line_of(strays[-1]), "a statement outside any function"
    if problem is not None:
        line, message = problem
        cause = f" ({message})" if message else ""
        shown = overlay.query.source(path).line_in_file(line)
        objections.refuse(
            f"the edit would leave a syntax error{cause} at line {shown} of the new"
            f" {printable(path)}: {quoted(source.line(line).strip())}",
            "correct it and send it again",
            rests_on_error=rests_on_error,
        )


def check_neighbours(
    before: Query,
    after: Query,
    path: str,
    shift: Shift,
    taken: Sequence[tuple[int, int]],
    objections: Objections,
) -> None:
    """A body that closes or opens too much may parse, and yet swallow the code around it."""
    old, new = before.outline(path), after.outline(path)
    if old.problem:  # Recovery is too unsteady to compare.
        return
    placed = {(symbol.at, symbol.name): symbol for symbol in new.symbols}
    names = {symbol.name for symbol in new.symbols}

    def is_spared(symbol: Symbol) -> bool:
        return shift.keeps(symbol.at) and not any(a <= symbol.at < b for a, b in taken)

    for symbol in filter(is_spared, old.symbols):
        if (same := placed.get((shift.moved(symbol.at), symbol.name))) is None:
            # Of the assignments to one name, only the first is a symbol.
            outcome = "swallow" if symbol.name not in names or symbol.kind not in DATA_KINDS else ""
        else:
            was, now = _holder(old, symbol), _holder(new, same)
            is_free = symbol.kind == "section" or (was is not None and not is_spared(was))
            is_moved = (was and shift.moved(was.at)) != (now and now.at)
            outcome = "change what encloses" if is_moved and not is_free else ""
        if outcome:
            objections.refuse(
                f"the edit would {outcome} {old.qualified(symbol)} at {printable(path)}:"
                f"{symbol.line}",
                "check that the body closes what it opens, and its indentation",
                rests_on_error=bool(new.problem),
            )
            return


def _holder(outline: Outline, symbol: Symbol) -> Symbol | None:
    """A namespace may be opened by a single line, for all that follows."""
    parent = outline.parent(symbol)
    is_around = parent and parent.start <= symbol.at < parent.end and parent.kind != "namespace"
    return parent if is_around else None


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


def _new_error(old: SyntaxTree, new: SyntaxTree, shift: Shift) -> int | None:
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
