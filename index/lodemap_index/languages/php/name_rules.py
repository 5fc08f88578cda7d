"""Which of PHP's class names are undefined, and which `use` would supply one.

An autoloader or an extension may supply anything, so a class counts only if a `use` is known for
it. Functions and constants fall back on the global ones, and are not checked.
"""

import re
from collections.abc import Collection, Iterable, Sequence

from lodemap_index.languages.name_rules import (
    Import,
    NameRules,
    Sight,
    SpellingRules,
    UndefinedRules,
    UnusedRules,
    Use,
)
from lodemap_index.languages.rules import word_set

_NAMESPACE = re.compile(r"(?m)^(?:<\?php)?\s*namespace\s+([\w\\]+)")
_GLOBAL_CLASSES = word_set(
    "ArrayAccess ArrayIterator ArrayObject BadMethodCallException Closure Countable DateInterval"
    " DateTime DateTimeImmutable DateTimeInterface DateTimeZone DomainException Exception Generator"
    " InvalidArgumentException Iterator IteratorAggregate JsonException JsonSerializable"
    " LogicException OutOfBoundsException PDO PDOException ReflectionClass ReflectionMethod"
    " RuntimeException SplFileInfo Stringable Throwable Traversable TypeError"
    " UnexpectedValueException ValueError stdClass"
)


class PhpUndefined(UndefinedRules):
    def obstacle(self) -> str:
        return "" if _namespace_in(self.text.decode()) else "no namespace"

    def sight(self, name: str, uses: Sequence[Use]) -> Sight:
        is_tested = self.spells(r"_exists\(\s*NAME::class", name)
        return Sight.NONE if is_tested or not all(use.is_type for use in uses) else Sight.POOR

    def is_excused(self, use: Use) -> bool:
        """Outside a namespace, a file has the global classes without a `use`."""
        return bool(self.obstacle())

    def sight_through(self, specifier: str, name: str, is_read: bool) -> Sight:
        return Sight.FULL


class PhpUnused(UnusedRules):
    doc_link = re.compile(rb"(?s)@.*")

    def is_kept(self, imported: Import, start: int, home: str) -> bool:
        """A name may be spelled in any case, and may start a longer one."""
        words = re.compile(rb"(?i)(?<![\w$\\>])%b\b" % re.escape(imported.local.encode()))
        others = [found for found in words.finditer(self.text) if found.start() != start]
        return any(self.is_code(found.start()) for found in others)


class PhpSpelling(SpellingRules):
    def as_written(self, imported: Import, start: int) -> Import:
        kind = re.match(rb"\s*use +(function|const) ", self.line_at(start))
        return imported._replace(keyword=kind[1].decode()) if kind else imported

    def standard_imports(self, name: str) -> Sequence[Import]:
        return [Import("", (name,), name)] if name in _GLOBAL_CLASSES else []

    def is_in_reach(self, imported: Import, home: str) -> bool:
        return imported.module != _namespace_in(self.text.decode()) and not imported.keyword

    def specifiers(self, home: str, model: str, others: Collection[str]) -> Iterable[str]:
        return filter(None, [model or _namespace_in(self.tree.text(home))])

    def statement(self, imported: Import) -> str:
        name = imported.members[-1]
        path = f"{imported.module}.{name}".lstrip(".").replace(".", "\\")
        return f"use {path};" if name == imported.local else f"use {path} as {imported.local};"


def _namespace_in(text: str) -> str:
    return found[1].replace("\\", ".") if (found := _NAMESPACE.search(text)) else ""


RULES = NameRules(PhpUndefined, PhpUnused, PhpSpelling)
