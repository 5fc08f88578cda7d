"""Which of Rust's free names are undefined, and which `use` would supply one.

A macro may declare anything, so a name counts only if a `use` is known for it. No import counts as
unused, as it may bring in a trait.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from lodemap_index.languages.name_rules import (
    FileRules,
    Import,
    NameRules,
    Sight,
    SpellingRules,
    UndefinedRules,
    UnusedRules,
    Use,
)
from lodemap_index.languages.rules import word_set
from lodemap_index.languages.rust import standard
from lodemap_index.languages.rust.modules import CRATES, MACROS, STANDARD, USED_MACROS
from lodemap_index.model.declarations import MODULE_SCOPE

COMMON = {
    "std": "cmp env fmt fs io iter mem process ptr thread",
    "std::borrow": "Cow",
    "std::cell": "Cell RefCell",
    "std::collections": "BTreeMap BTreeSet BinaryHeap HashMap HashSet VecDeque",
    "std::fmt": "Display Formatter",
    "std::fs": "File OpenOptions",
    "std::io": "BufReader BufWriter",
    "std::marker": "PhantomData",
    "std::ops": "Deref DerefMut",
    "std::path": "Path PathBuf",
    "std::rc": "Rc",
    "std::str": "FromStr",
    "std::sync": "Arc LazyLock Mutex OnceLock RwLock",
    "std::sync::atomic": "AtomicBool AtomicU64 AtomicUsize",
    "std::time": "Duration Instant SystemTime",
}
_PREDECLARED = {*standard.UNIMPORTED, *standard.PRIMITIVES, *STANDARD} | word_set("self Self _")
_MACRO = re.compile(rb"(?m)(^)?\b([\w:]+)! *(?:\w+ *)?[(\[{]")
_BRACKET = re.compile(rb"[(\[{]|([)\]}])")
_DECLARING_MACROS = ("include", "thread_local")
_SOURCES = re.compile(r"(.*?(?:^|/)src/)(?!bin/)(.*?)(?:(?:^|/|(?<=src/))(?:mod|lib|main))?\.rs")


class RustUndefined(UndefinedRules):
    def is_predeclared(self, name: str) -> bool:
        return name in _PREDECLARED

    def obstacle(self) -> str:
        is_at_the_top = any(m[1] is not None and m[2] != b"macro_rules" for m in self._macros)
        return "a macro" if is_at_the_top else ""

    @cached_property
    def _macros(self) -> list[re.Match[bytes]]:
        """The calls and definitions of those that may not take plain expressions."""
        plain = standard.MACROS.difference(_DECLARING_MACROS, ["cfg", "stringify"])
        found = (each for each in _MACRO.finditer(self.text) if self.is_code(each.end() - 1))
        return [each for each in found if each[2].decode() not in plain]

    @cached_property
    def _macro_inputs(self) -> list[range]:
        return [range(each.start(), _past_brackets(self, each.end() - 1)) for each in self._macros]

    def sight(self, name: str, uses: Sequence[Use]) -> Sight:
        """A macro may declare a name that it is given, or that its definition holds."""
        is_given = any(use.start in span for use in uses for span in self._macro_inputs)
        word = re.compile(
            rb"\b(?:struct|enum|trait|type|fn|mod|static|const|use [^;]*) ?%b\b" % name.encode()
        )
        is_declared = any(word.search(self.text, s.start, s.stop) for s in self._macro_inputs)
        is_a_crate = name.islower() and self._may_be_a_crate(name)
        return Sight.NONE if is_given or is_declared or is_a_crate else Sight.POOR

    def _may_be_a_crate(self, name: str) -> bool:
        manifests = (path for path in self.tree.not_code if path.endswith("Cargo.toml"))
        listed = re.compile(rf"(?m)^(?:\[.*dependencies\.)?{name.replace('_', '[-_]')}\b")
        return any(listed.search(self.tree.text(path)) for path in manifests)

    def is_excused(self, use: Use) -> bool:
        """Macros and attributes have scopes of their own."""
        is_in_an_attribute = self.facts.regions("annotation").around(use.start)
        return bool(is_in_an_attribute) or bool(re.compile(rb"!(?!=)").match(self.text, use.end))

    def sight_through(self, specifier: str, name: str, is_read: bool) -> Sight:
        return Sight.FULL if specifier in (CRATES, MACROS, USED_MACROS) else Sight.NONE


class RustSpelling(SpellingRules):
    follows_specifiers = False

    def as_written(self, imported: Import, start: int) -> Import:
        """With its whole path, which starts at a crate."""
        steps = [*imported.module.split("::"), *imported.members]
        if steps[0] == "self" or steps[0] in self.facts.scopes[MODULE_SCOPE].names:
            own, up = _module_path(self.path), steps.count("super")
            is_in_the_file = not self.line_at(start)[:1].isspace()  # And not in an inline module.
            rest = [step for step in steps if step not in ("self", "super")]
            steps = [*own[: len(own) - up], *rest] if is_in_the_file and up < len(own) else [""]
        return Import("::".join(steps[:-1]), (steps[-1],), imported.local)

    def standard_imports(self, name: str) -> Sequence[Import]:
        if name.islower() and not self.spells(r"\bNAME::", name):
            return ()
        return [Import(home, (name,), name) for home, own in COMMON.items() if name in own.split()]

    def moved_specifier(self, specifier: str, importer: str) -> str:
        is_own = specifier.partition("::")[0] == "crate"
        return specifier if not is_own or self._is_in_this_crate(importer) else ""

    def specifiers(self, home: str, model: str, others: Collection[str]) -> Iterable[str]:
        return ["::".join(_module_path(home))] if self._is_in_this_crate(home) else []

    def _is_in_this_crate(self, path: str) -> bool:
        own, other = _SOURCES.fullmatch(self.path), _SOURCES.fullmatch(path)
        return bool(own and other and own[1] == other[1])

    def statement(self, imported: Import) -> str:
        name = imported.members[-1]
        alias = "" if name == imported.local else f" as {imported.local}"
        return f"use {imported.module}::{name}{alias};"


def _module_path(path: str) -> list[str]:
    """By the usual layout; empty for a file outside it."""
    found = _SOURCES.fullmatch(path)
    return ["crate", *filter(None, found[2].split("/"))] if found else []


def _past_brackets(file: FileRules, opening: int) -> int:
    depth = 0
    for bracket in _BRACKET.finditer(file.text, opening):
        at = bracket.start()
        if file.is_code(at) and not file.facts.regions("foreign").around(at):
            depth += -1 if bracket[1] else 1
            if not depth:
                return bracket.end()
    return len(file.text)


RULES = NameRules(RustUndefined, UnusedRules, RustSpelling)
