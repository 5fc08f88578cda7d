"""Make a new import cycle harmless, by importing inside the functions that need the names."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from tree_sitter import Node

from lodemap_base.errors import Refusal
from lodemap_base.wording import some
from lodemap_index.lowering.walker import code_end, parts
from lodemap_index.refactor.imports import remove_imports
from lodemap_index.refactor.moves import cycles
from lodemap_index.refactor.moves.python import syntax
from lodemap_index.refactor.moves.python.header import add_for_types
from lodemap_index.refactor.moves.python.import_edits import NewImport, reaimed, statements_of
from lodemap_index.refactor.moves.python.loading import (
    Failure,
    Loader,
    Step,
    called_at_load,
    new_failures,
)
from lodemap_index.refactor.moves.python.program import Import, Program, PythonFile
from lodemap_index.refactor.moves.python.references import is_wanted_outside
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Splice, line_end, line_start
from lodemap_index.refactor.trivia import indent_at

_IGNORES_ANNOTATIONS = re.compile(
    rb"@(\w+\.)*(staticmethod|classmethod|(cached_)?property|setter|abstractmethod|overload"
    rb"|override|final|wraps|(lru_)?cache|(async)?contextmanager|dataclass|total_ordering)\b"
)
_READS_ANNOTATIONS = re.compile(rb"Model|Base|Schema|Settings|Struct|TypedDict")
_MOST_NAMES = 4


def settle_cycles(
    revision: Revision,
    before: Program,
    origins: Callable[[str], str],
    changed: Sequence[str],
    moved: Collection[str],
) -> list[str]:
    """Refuses if one of the moved files, imported first, would fail. Returns the remarks."""
    old, remarks = Loader(before), list[str]()
    while True:
        program = Program(revision.overlay)
        loader = Loader(program)
        failure = next(new_failures(old, loader, [*moved, *changed], origins), None)
        if failure is None:
            break
        cycle = [step.path for step in failure.steps]
        for step in sorted(failure.steps, key=lambda each: each.path not in list(moved)[:1]):
            file = program.file(step.path)
            blamed = _blamed(loader, failure, step)
            if blamed and _is_new(before, origins, file, blamed) and _defer(revision, file, blamed):
                names = some([each.local for each in blamed], _MOST_NAMES)
                remarks.append(
                    f"{cycles.cycle_remark(cycle)}; so that it loads, {file.path} imports {names}"
                    " only where that is used"
                )
                break
        else:
            _give_up(revision, program, failure, moved)
            return [*remarks, cycles.cycle_remark(cycle)]
    renamed = {origins(path): path for path in (*changed, *moved) if not program.has(origins(path))}

    def imported_before(path: str) -> list[str]:
        origin = path if before.has(path) else origins(path)
        is_same = origin == path or origin in renamed
        return [renamed.get(each, each) for each in old.imports(origin)] if is_same else []

    cycle = cycles.new_cycle([*moved, *changed], imported_before, loader.imports)
    return remarks or ([cycles.cycle_remark(cycle)] if cycle else [])


def _give_up(
    revision: Revision, program: Program, failure: Failure, moved: Collection[str]
) -> None:
    last = failure.steps[-1]
    if failure.entry in moved:
        raise Refusal(
            f"this would make an import cycle that fails at load:"
            f" {cycles.spelled([step.path for step in failure.steps])}, where {last.path} needs"
            f" {last.name} before {last.module} has it; first move what they share to a module of"
            " its own, or choose another destination"
        )
    why = f"fails in an import cycle if {failure.entry} is imported first"
    revision.doubt(last.path, last.at, line_end(program.file(last.path).text, last.at), why)


def _blamed(loader: Loader, failure: Failure, step: Step) -> list[Import]:
    """The imports that have to wait, for a failure to be cut off at one of its steps."""
    if step.imported is None or (step == failure.steps[-1] and not step.imported.is_star):
        return [step.imported] if step.imported else []
    module = next(s.module for s in loader.steps(step.path) if s.imported == step.imported)
    alike = [each.imported for each in loader.steps(step.path) if each.module == module]
    return list(dict.fromkeys(filter(None, alike)))


def _is_new(
    before: Program, origins: Callable[[str], str], file: PythonFile, imports: list[Import]
) -> bool:
    origin = file.path if before.has(file.path) else origins(file.path)
    is_same = origin == file.path or not file.program.has(origin)
    old = before.file(origin).imports if before.has(origin) and is_same else []
    had = {reaimed(each, each.module) for each in old if each.statement.is_top_level}
    return all(reaimed(each, each.module) not in had for each in imports)


def _defer(revision: Revision, file: PythonFile, imports: list[Import]) -> bool:
    """False, with nothing changed, if a name is needed while the file loads."""
    inside: dict[Node, list[NewImport]] = {}
    for_types, splices, called = [], [], called_at_load(file)
    for each in imports:
        starts, new = file.starts_of_uses(each), reaimed(each, each.module)
        if not starts or not each.statement.is_top_level or is_wanted_outside(file, each.local):
            return False
        for start in starts:
            if functions := syntax.functions_around(file.root, start):
                if syntax.statement_at(file.root, start).start_byte in called:
                    return False
                inside.setdefault(functions[-1], []).append(new)
            elif (quotes := _unevaluated(file, start)) is not None:
                for_types.append(new)
                splices += quotes
            else:
                return False
    mark = revision.mark()
    splices += [s for node, new in inside.items() for s in _opening(file, node, statements_of(new))]
    revision.splice({file.path: splices})
    dropped = {revision.follow(file.path, each.name.start, mark)[1] for each in imports}
    remove_imports(revision, [file.path], lambda path, _, name: name.start in dropped)
    add_for_types(revision, file.path, for_types)
    return True


def _unevaluated(file: PythonFile, offset: int) -> list[Splice] | None:
    """What makes a name one for the type checker alone; None if a library may need its value."""
    if syntax.is_for_types(file.root, offset):
        return []
    annotation = syntax.annotation_around(file.root, offset)
    if annotation is None or _may_be_read(file, annotation):
        return None
    if not file.runs_at_load(offset):
        return []
    text = annotation.text or b""
    if re.search(rb"""["'\n#]""", text):
        return None
    return [Splice(*annotation.byte_range, b'"' + text + b'"')]


def _may_be_read(file: PythonFile, annotation: Node) -> bool:
    around = syntax.around(file.root, annotation.start_byte)
    owner = next((node for node in around if node.type in syntax.DEFINITIONS), None)
    if owner is None:
        return False
    bases = owner.child_by_field_name("superclasses")
    if bases is not None and _READS_ANNOTATIONS.search(bases.text or b""):
        return True
    is_decorated = owner.parent is not None and owner.parent.type == "decorated_definition"
    decorators = parts(owner.parent)[:-1] if is_decorated else []
    return not all(_IGNORES_ANNOTATIONS.match(each.text or b"") for each in decorators)


def _opening(file: PythonFile, function: Node, statements: list[str]) -> Iterator[Splice]:
    """Put some statements first in a function, after its docstring."""
    text, body = file.text, parts(function.child_by_field_name("body"))
    first, lines = body[0].start_byte, [each.encode() for each in statements]
    colon = next(child.end_byte for child in function.children if child.type == ":")
    if text[line_start(text, first) : first].strip():
        lead = (
            b"\n" + indent_at(text, function.start_byte) + (b"\t" if b"\n\t" in text else b"    ")
        )
        yield Splice(colon, first, b"".join(lead + line for line in (*lines, b"")))
        return
    at = line_end(text, code_end(body[0]) if syntax.is_docstring(body[0]) else colon)
    added = b"".join(b"\n" + indent_at(text, first) + line for line in lines)
    yield Splice(at, at, added + (b"" if text.startswith(b"\n\n", at) else b"\n"))
