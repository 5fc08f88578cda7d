"""Load a dialect's grammar, with its language's `lowering` module. All parsing starts here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node

from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.lowering.recovery_rules import RecoveryRules
from lodemap_index.lowering.terms import Handler
from lodemap_index.lowering.walker import Walker


@dataclass(frozen=True)
class Grammar:
    language: Language
    prepare: Callable[[str, bytes], bytes]
    """Rewrites every text before it is parsed."""
    masks: Sequence[Callable[[bytes], bytes]]
    """Rewrites that are tried after a syntax error."""
    recovery: RecoveryRules
    lower: Callable[[Node, bytes, str], Walker]


@cache
def grammar_of(dialect: str) -> Grammar:
    lowering = import_module(f"{BY_DIALECT[dialect].package}.lowering")
    return Grammar(
        Language(lowering.GRAMMARS[dialect]()),
        getattr(lowering, "prepare", lambda dialect, text: text),
        getattr(lowering, "MASKS", {}).get(dialect, ()),
        getattr(lowering, "RECOVERY", RecoveryRules()),
        lowering.lower,
    )


def term_handlers(dialect: str) -> Mapping[str, Handler]:
    handlers: Mapping[str, Handler] = import_module(f"{BY_DIALECT[dialect].package}.terms").HANDLERS
    return handlers
