"""Choose where in its new module a declaration goes: after what it needs, before what needs it."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile

from tree_sitter import Node

from lodemap_base.errors import Refusal
from lodemap_index.lowering.walker import parts
from lodemap_index.refactor import trivia
from lodemap_index.refactor.moves.needs import NameUse
from lodemap_index.refactor.moves.python import syntax
from lodemap_index.refactor.moves.python.loading import called_at_load
from lodemap_index.refactor.moves.python.program import PythonFile
from lodemap_index.refactor.splices import line_start


def place_for(
    destination: PythonFile,
    source: PythonFile,
    name: str,
    needed: Mapping[str, Sequence[NameUse]],
    is_data: bool,
) -> int | None:
    """The start of the line before which it goes; None for the end."""
    root, called = destination.root, called_at_load(destination)
    early = [n for n, uses in needed.items() if any(source.runs_at_load(u.start) for u in uses)]
    floor = max([syntax.header_end(root), *_ends(destination, early)])
    uses = [use.start for use in destination.uses(name)]
    direct = [at for at in uses if destination.runs_at_load(at)]
    holders = (syntax.statement_at(root, at).start_byte for at in uses)
    indirect = [called[start] for start in holders if start in called]
    users = [syntax.statement_at(root, at) for at in sorted([*direct, *indirect])]
    if users and users[0].start_byte < floor:
        needed_first = max(
            early, key=lambda each: max(_ends(destination, [each])), default="an import"
        )
        raise Refusal(
            f"{name} has no place in {destination.path}: it needs {needed_first} as it loads, and"
            f" {destination.place(users[0].start_byte)} needs it before that; reorder that file"
        )
    later = [node for node in parts(root) if node.start_byte >= floor]
    limits = [*users[:1], *filter(syntax.is_main_guard, later)]
    # Imports stand at a file's end where the modules that they load need what is above.
    limits += takewhile(lambda node: node.type.startswith("import"), reversed(later))
    if is_data:  # Its value may call the destination's functions, and those may need anything.
        settled = max([floor, *_ends(destination, needed)])
        is_plain = not any(b.kind != "alias" for n in early for b in destination.bindings(n))
        definitions = (node for node in later if node.type in syntax.DEFINITIONS)
        limits += [node for node in definitions if is_plain and node.start_byte >= settled][:1]
    if not limits:
        return None
    return _with_comments(destination, min(limits, key=lambda node: node.start_byte))


def _ends(file: PythonFile, names: Iterable[str]) -> list[int]:
    """Those of the statements that bind some names as the file loads."""
    return [
        0,
        *(
            syntax.statement_at(file.root, binding.at).end_byte
            for name in names
            for binding in file.bindings(name)
            if not syntax.functions_around(file.root, binding.at)
            and not syntax.is_for_scripts(file.root, binding.at)
        ),
    ]


def _with_comments(file: PythonFile, node: Node) -> int:
    return line_start(
        file.text, trivia.comments_above(file.text, line_start(file.text, node.start_byte))
    )
