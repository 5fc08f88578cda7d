"""Which of Python's free names are undefined."""

import builtins
import posixpath
import re
from collections.abc import Sequence
from itertools import chain

from lodemap_index.languages.name_rules import NameRules, Sight, UndefinedRules, Use
from lodemap_index.languages.python import blocks
from lodemap_index.languages.python.import_spelling import PythonSpelling
from lodemap_index.languages.python.kept_imports import PythonUnused
from lodemap_index.languages.rules import word_set

_PREDECLARED = (frozenset(dir(builtins)) - {"_"}) | word_set(
    "copyright credits exit help license quit WindowsError PythonFinalizationError frozendict"
    " reveal_type reveal_locals"
)
"""Those of this process, and of other platforms, later versions and type checkers."""
_OF_PYTHON_2 = word_set(
    "StandardError apply basestring buffer cmp coerce execfile file intern long raw_input reduce"
    " reload unichr unicode xrange"
)
_ASKS_FOR_VERSION = re.compile(rb"version_info|hexversion|(?i:py(?:thon)?_?[23])|\bsix\b|is bytes")
_INJECTED = word_set("get_ipython display profile spark dbutils snakemake")
"""By IPython, profilers, Databricks and Snakemake."""
_TRANSLATORS = word_set("_ gettext ngettext pgettext npgettext")
_INSTALLS_A_TRANSLATOR = r"\b(?:gettext|\w*(?i:trans|lang)\w*(?:\(.*\))?)\.install\("
_STORES_A_BUILTIN = (
    r"""builtins?_*(?:\.NAME *[:=]|(?:\.__dict__|\))?\[["']NAME["']|, *["']NAME["'])"""
)
_RUN_WITH_GLOBALS = re.compile(r"(^|/)((jupyter|ipython)\w*_config|\w*\.cfg)\.py$")

_MAKES_NAMES = re.compile(
    # `exec` with no namespace of its own.
    rb"(?<![\w.])exec(?:file)?\((?:[^(),]|\((?:[^()]|\([^()]*\))*\))*\)"
    # `globals()`, unless it is plainly only read.
    rb"|(?<![\w.*])(?<!\bin )globals\(\)"
    rb"(?!\.(?:get|items|keys|values|copy)\b|\[[^\n=]*\](?! *=[^=]))"
    rb"|(?:locals\(\)|vars\(\)|f_globals)(?:\[[^\n]*\] *=[^=]|\.update|\.setdefault)"
    rb"|= (?:locals|vars)\(\)\n|modules(?:\[|\.get\()__name__|global_enum\b|\._convert_\("
)
_SIGNS_OF_MAKING = (b"exec", b"globals", b"locals(", b"vars(", b"modules", b"_enum", b"_convert_")
_MAKES_ATTRIBUTES = re.compile(
    rb"(?m)^\s*def __getattr__\(\s*(?!self)|^__getattr__\b|as __getattr__\b|\b__getattr__ *[,=]"
)
_FORMATTED = re.compile(rb"(?i)r?[ft]")
_HANDLER = re.compile(rb"(?:except\b|suppress\(|[rR]aises\w*\()[^:]*\b(?:Name|UnboundLocal)Error\b")
_EXCUSE = re.compile(
    rb"(?i)#.*(?:noqa(?!:)|F82[12]|undefined|name-defined|E060[23]"
    rb"|type: *ignore(?!\[)|unresolved-ref)"
)
_TURNS_CHECKS_OFF = re.compile(
    rb"(?m)^# *(?:(?:flake8|ruff): *noqa(?!:(?!.*F821))|pylint: *disable=.*undefined-var"
    rb"|Databricks notebook source)"
)


class PythonUndefined(UndefinedRules):
    def is_predeclared(self, name: str) -> bool:
        return name in _PREDECLARED or (name.startswith("__") and name.endswith("__"))

    def obstacle(self) -> str:
        if self.path.endswith(".ipynb"):
            return "a notebook's magics"
        if any(scope.stars for scope in self.facts.scopes):
            return "a star import"
        may_make = any(sign in self.text for sign in _SIGNS_OF_MAKING)
        if (may_make and self.has_code(_MAKES_NAMES)) or _RUN_WITH_GLOBALS.search(self.path):
            return "names that are made at run time"
        return "a comment that turns checks off" if _TURNS_CHECKS_OFF.search(self.text) else ""

    def sight(self, name: str, uses: Sequence[Use]) -> Sight:
        starts = [use.start for use in uses]
        if self._is_tested_for(name, starts) or self._is_submodule(name) or self._is_mangled(name):
            return Sight.NONE
        if self._is_made_a_builtin(name) or (name == "tags" and self.path.endswith("conf.py")):
            return Sight.NONE
        if name in _INJECTED or self._may_be_prose(name, starts):
            return Sight.POOR
        return Sight.FULL

    def is_excused(self, use: Use) -> bool:
        is_listed = self.facts.public is not None and not self.is_code(use.start)
        if is_listed and _MAKES_ATTRIBUTES.search(self.text):
            return True  # `__all__` may list what the module's `__getattr__` gives.
        return bool(_EXCUSE.search(self.line_at(use.start)))

    def _is_tested_for(self, name: str, starts: Sequence[int]) -> bool:
        if name in _OF_PYTHON_2 and _ASKS_FOR_VERSION.search(self.text):
            return True
        if self.spells(r"""["']NAME["'] +(?:not +)?in +(?:\w+\(\)|_*builtins)""", name):
            return True
        has_handler = bool(_HANDLER.search(self.text))
        return has_handler and any(blocks.is_caught(self, at, _HANDLER) for at in starts)

    def _is_submodule(self, name: str) -> bool:
        """Importing a package's module binds it in the package, whoever does so."""
        if posixpath.basename(self.path).partition(".")[0] != "__init__":
            return False
        base = posixpath.join(self.folder, name)
        places = chain(self.tree.paths, self.tree.skipped)
        return any(path.startswith((f"{base}.", f"{base}/")) for path in places)

    def _is_made_a_builtin(self, name: str) -> bool:
        tree, stores = self.tree, _STORES_A_BUILTIN.replace("NAME", re.escape(name))
        words = "builtins", "__builtins__", "__builtin__"
        paths = {path for word in words for path in tree.mentioning(word)}
        if any(re.search(stores, tree.text(p)) for p in paths.intersection(tree.mentioning(name))):
            return True
        installers = tree.mentioning("gettext") if name in _TRANSLATORS else ()
        return any(re.search(_INSTALLS_A_TRANSLATOR, tree.text(path)) for path in installers)

    def _is_mangled(self, name: str) -> bool:
        """In a class, `__name` and `_Class__name` are one name."""
        tail = name[name.find("__") :] if "__" in name and name[0] == "_" else ""
        return bool(tail) and any(n != name and n.endswith(tail) for n in self.facts.names)

    def _may_be_prose(self, name: str, starts: Sequence[int]) -> bool:
        """A string that annotates need not be a type."""
        strings = list(map(self.facts.regions("string").around, starts))
        is_plain = all(each and not _FORMATTED.match(self.text, each[0]) for each in strings)
        return is_plain and name not in (self.facts.public or ())

    def may_export_unseen(self, name: str) -> bool:
        if self.obstacle() or self.is_predeclared(name) or _MAKES_ATTRIBUTES.search(self.text):
            return True
        stem = self.path.rpartition(".")[0]
        if f"{stem}.pyi" in self.tree.paths or b"sys.modules[" in self.text:
            return True
        if stem.endswith("__init__") and (name.islower() or self._is_submodule(name)):
            return True  # It may be a module that a build makes.
        word = re.escape(name)
        stored = re.compile(rf"""(?<!self)\.{word} *=[^=]|setattr\(.*["']{word}["']""")
        return any(stored.search(self.tree.text(path)) for path in self.tree.mentioning(name))

    def may_fail(self, start: int) -> bool:
        lines = [self.line_at(head.start) for head in blocks.heads_around(self, start)]
        is_excused = any(re.search(rb"#.*(?:noqa|ignore|disable)", line) for line in lines[:2])
        return is_excused or blocks.is_attempted(self, start)


RULES = NameRules(PythonUndefined, PythonUnused, PythonSpelling)
