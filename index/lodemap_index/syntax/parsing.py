"""Parse one text and lower it to facts."""

import msgspec

from lodemap_index.languages.registry import BY_DIALECT, source_of
from lodemap_index.lowering.terms import TermBuilder
from lodemap_index.model.facts import COMPILED, IMPRINTS, Packed, blank, unpack_surface
from lodemap_index.model.terms import TERMS, pack_terms
from lodemap_index.syntax.error_recovery import best_parse
from lodemap_index.syntax.grammars import grammar_of, term_handlers
from lodemap_index.syntax.imprints import imprints
from lodemap_index.syntax.regions import regions_of


def extract(dialect: str, saved: bytes) -> Packed:
    dialect, wants_imprints, _ = dialect.partition(IMPRINTS)
    dialect, wants_terms, _ = dialect.partition(TERMS)
    dialect, wants_compiling, _ = dialect.partition(COMPILED)
    grammar = grammar_of(dialect)
    try:
        source = source_of(saved, dialect)
        text = source.data
        if wants_compiling:
            error = BY_DIALECT[dialect].edit_rules.error_in(text)
            return Packed(b"", msgspec.msgpack.encode([str(part) for part in error or ()]))
        prepared = grammar.prepare(dialect, text)
        root, faults = best_parse(grammar, prepared)
        if wants_terms:
            return Packed(b"", pack_terms(TermBuilder(text, term_handlers(dialect)).file(root)))
        walker = grammar.lower(root, text, dialect)
        if faults and not walker.problem:
            walker.problem = f"syntax error at line {source.line_of(faults[0].start)}"
        packed = walker.pack(regions_of(dialect, root, text), faults, source)
        if wants_imprints:
            found = imprints(root, text, unpack_surface(packed.surface).symbols)
            return Packed(b"", msgspec.msgpack.encode(found))
    except Exception as fault:  # noqa: BLE001  One file must not take the others with it.
        return blank(f"not parsed: {type(fault).__name__}: {fault}")
    return packed
