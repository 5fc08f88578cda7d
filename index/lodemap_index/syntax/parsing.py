"""Parse one text and lower it to facts."""

from functools import cache
from importlib import import_module
from types import ModuleType

import msgspec
from tree_sitter import Language, Parser

from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.model.facts import IMPRINTS, Packed, blank, unpack_surface
from lodemap_index.syntax.error_recovery import best_parse
from lodemap_index.syntax.imprints import imprints


@cache
def _lowering(dialect: str) -> tuple[ModuleType, Language]:
    module = import_module(f"{BY_DIALECT[dialect].package}.lowering")
    return module, Language(module.GRAMMARS[dialect]())


def extract(dialect: str, text: bytes) -> Packed:
    dialect, wants_imprints, _ = dialect.partition(IMPRINTS)
    lowering, grammar = _lowering(dialect)
    parse = Parser(grammar).parse
    try:
        prepare = getattr(lowering, "prepare", lambda dialect, text: text)
        root, error = best_parse(
            lambda t: parse(t).root_node,
            prepare(dialect, text),
            getattr(lowering, "MASKS", {}).get(dialect, ()),
        )
        walker = lowering.lower(root, text, dialect)
        if error is not None and not walker.problem:
            line = text.count(b"\n", 0, error) + 1
            walker.problem = f"syntax error at line {line}"
        packed: Packed = walker.pack()
        if wants_imprints:
            found = imprints(root, text, unpack_surface(packed.surface).symbols)
            return Packed(b"", msgspec.msgpack.encode(found))
    except Exception as fault:  # noqa: BLE001  One file must not take the others with it.
        return blank(f"not parsed: {type(fault).__name__}: {fault}")
    return packed
