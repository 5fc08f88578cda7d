"""Which of Python's free names are undefined, and which imports have a purpose besides a name."""

import builtins
import posixpath
import re
import sys
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from lodemap_index.languages.name_rules import Import, NameRules, Sight
from lodemap_index.languages.python.library_names import is_found_by_name
from lodemap_index.languages.python.standard_names import standard_imports
from lodemap_index.languages.rules import word_set
from lodemap_index.model.declarations import MODULE_SCOPE

_PREDECLARED = frozenset(dir(builtins)) | word_set(
    "copyright credits exit help license quit WindowsError PythonFinalizationError frozendict"
    " reveal_type reveal_locals"
)
"""Those of this process, and of other platforms, later versions and type checkers."""
_OF_PYTHON_2 = word_set(
    "StandardError apply basestring buffer cmp coerce execfile file intern long raw_input reduce"
    " reload unichr unicode xrange"
)
_ASKS_FOR_VERSION = re.compile(rb"version_info|hexversion|(?i:py(?:thon)?_?[23])|\bsix\b|is bytes")
_INJECTED = word_set("get_ipython display profile tags get_config spark dbutils sc snakemake")
"""By IPython, profilers, Sphinx, Jupyter, Databricks and Snakemake."""
_TRANSLATORS = word_set("_ gettext ngettext pgettext npgettext")
_RUN_WITH_GLOBALS = re.compile(
    r"(^|/)(jupyter\w*_config|ipython\w*_config|conanfile|\w*\.cfg)\.py$"
)
_MAKES_NAMES = re.compile(
    rb"(?<![\w.])(?:exec(?:file)?[ (]|(?:globals|locals|vars)\(\)(?:\[[^\n]*\] *=[^=]|\.(?:update"
    rb"|setdefault|__setitem__))|sys\.modules\[__name__\]|sys\.modules\.get\(__name__)"
    rb"|(?<!\*)(?<!% )(?<!\bin )(?<![\w.])globals\(\)(?![\[.])|= (?:locals|vars)\(\)\n"
    rb"|\bglobal_enum\b|\._convert_?\(|\.f_globals\b|\bsetattr\((?:_?_?builtins?_?_?)\b"
)
_GUARD = re.compile(rb"except\b[^:\n]*\b(?:NameError|UnboundLocalError)\b|suppress\([^)]*NameError")
_EXCUSE = re.compile(
    rb"#.*(?:noqa(?!:)|F821|F822|undefined|name-defined|E0602|type: *ignore(?!\[)|unresolved-ref"
    rb"|reportUndefined)",
    re.IGNORECASE,
)
_FILE_EXCUSE = re.compile(
    rb"(?m)^# *(?:(?:flake8|ruff): *noqa(?!:)|(?:flake8|ruff): *noqa:.*F821|pylint: *disable=.*undef"
    rb"|Databricks notebook source)"
)
_BLOCK_HEAD = re.compile(rb"(?m)^([ \t]*)(?=[^\s#)\]])(\w*)[^\n]*")
_TYPE_IN_A_STRING = re.compile(rb"""(?s)\w?["']+(?!.*[\w\]] +\w)[\w\s.,|\[\]'"()*]+""")
_PASSES_ON = re.compile(r"(^|/)(__init__|conftest|_?\w*compat\w*|api|typing|__main__)\.pyi?$")
_HAS_EFFECTS = word_set("readline rlcompleter site this antigravity __future__ encodings")
_RUNS_CODE = re.compile(r"(?m)^(?:@(?!dataclass|\w*\.?(?:lru_)?cache)|class \w+\(|[\w.]+\()")
_SETS_ATTRIBUTES = re.compile(rb"\b__getattr__\b|\b__class__ *=|\bsys\.modules\b")


class PythonNames(NameRules):
    doc_link = re.compile(rb"(?m)(?:>>>|\.\.\.) .*|# type: (?!ignore).*|`[^`\n]+`")
    keep_mark = re.compile(
        rb"#.*(?:noqa(?!:)|F401|unused|W0611|side.?effect|re-?export|pycln|nopycln)", re.IGNORECASE
    )

    def is_predeclared(self, name: str) -> bool:
        return name in _PREDECLARED or (name.startswith("__") and name.endswith("__"))

    def obstacle(self) -> str:
        if self.path.endswith(".ipynb"):
            return "a notebook's magics"
        if any(scope.stars for scope in self.facts.scopes):
            return "a star import"
        if self._makes_names or _RUN_WITH_GLOBALS.search(self.path):
            return "names that are made at run time"
        return "a comment that turns checks off" if _FILE_EXCUSE.search(self.text) else ""

    @cached_property
    def _makes_names(self) -> bool:
        signs = (
            b"exec",
            b"globals",
            b"locals(",
            b"vars(",
            b"modules",
            b"_enum",
            b"_convert",
            b"builtin",
        )
        return any(sign in self.text for sign in signs) and self.has_code(_MAKES_NAMES)

    def sight(self, name: str, starts: Sequence[int]) -> Sight:
        if any(_EXCUSE.search(self.line_at(at)) or self._is_guarded(at) for at in starts):
            return Sight.NONE
        if name in _OF_PYTHON_2 and _ASKS_FOR_VERSION.search(self.text):
            return Sight.NONE
        if self._is_submodule(name) or self._is_made_a_builtin(name) or self._is_mangled(name):
            return Sight.NONE
        if re.search(
            rb"""["']%b["'] +(?:not +)?in +\w+\(\)""" % re.escape(name.encode()), self.text
        ):
            return Sight.NONE
        if name in _INJECTED or name in _TRANSLATORS or all(map(self._may_be_prose, starts)):
            return Sight.POOR
        return Sight.FULL

    def _is_guarded(self, at: int) -> bool:
        """Whether a use is in a `try` that expects the name to be missing."""
        if not _GUARD.search(self.text):
            return False
        for start, depth, keyword in self._heads_around(at):
            after = re.compile(rb"(?m)^[ \t]{0,%d}(?!except)[^\s#]" % depth).search(self.text, at)
            end = self.text.find(b"\n", start) if keyword == b"with" else after and after.start()
            if keyword in (b"try", b"with") and _GUARD.search(self.text[start:end]):
                return True
        return False

    def _heads_around(self, at: int) -> Iterable[tuple[int, int, bytes]]:
        """The start, the indentation and the first word of a line and of the blocks around it."""
        depth = len(self.text)
        end = self.text.find(b"\n", at)
        for head in reversed(list(_BLOCK_HEAD.finditer(self.text, 0, end if end > 0 else depth))):
            if len(head[1]) < depth and self.is_code(head.end(1)):
                depth = len(head[1])
                yield head.start(), depth, head[2]
                if not depth:
                    return

    def _is_submodule(self, name: str) -> bool:
        """Importing a package's module binds it in the package, whoever does so."""
        if posixpath.basename(self.path).partition(".")[0] != "__init__":
            return False
        base = posixpath.join(self.folder, name)
        places = *self.tree.paths, *self.tree.skipped
        return any(path.startswith((f"{base}.", f"{base}/")) for path in places)

    def _is_made_a_builtin(self, name: str) -> bool:
        word = re.escape(name)
        stores = (
            rf"""builtins?_*(?:\.{word} *[:=]|(?:\.__dict__)?\[["']{word}["']|, *["']{word}["'])"""
        )
        if name in _TRANSLATORS:
            stores += r"|\b(?:gettext|\w*(?i:trans|lang)\w*(?:\(.*\))?)\.install\("
        words = [
            "builtins",
            "__builtins__",
            "__builtin__",
            *(["gettext"] if name in _TRANSLATORS else []),
        ]
        paths = {path for each in words for path in self.tree.mentioning(each)}
        if name not in _TRANSLATORS:
            paths &= set(self.tree.mentioning(name))
        return any(re.search(stores, self.tree.text(path)) for path in paths)

    def _is_mangled(self, name: str) -> bool:
        """In a class, `__name` stands for `_Class__name`."""
        return name.startswith("__") and any(
            n.endswith(name) for n in self.facts.names if n != name
        )

    def _may_be_prose(self, at: int) -> bool:
        """An annotation's string need not be a type."""
        string = self.facts.regions("string").around(at)
        return string is not None and not re.match(rb"(?i)r?[ft]", self.text[string[0] :][:2])

    def may_export_unseen(self, name: str) -> bool:
        if self.obstacle() or self.is_predeclared(name) or _SETS_ATTRIBUTES.search(self.text):
            return True
        stem = self.path.rpartition(".")[0]
        if self.path.endswith(".pyi") or f"{stem}.pyi" in self.tree.paths:
            return True
        if stem.endswith("__init__") and (name.islower() or self._is_submodule(name)):
            return True  # It may be a module that a build makes.
        stored = re.compile(rf"""\.{re.escape(name)} *=[^=]|setattr\(.*["']{re.escape(name)}["']""")
        return any(stored.search(self.tree.text(path)) for path in self.tree.mentioning(name))

    def may_fail(self, start: int) -> bool:
        heads = list(self._heads_around(start))
        is_conditional = any(word in (b"try", b"except", b"with") for _, _, word in heads)
        return is_conditional or bool(
            re.search(rb"#.*(?:noqa|ignore|disable)", self.line_at(start))
        )

    def is_kept(self, imported: Import, start: int, home: str) -> bool:
        name, line = imported.local, self.line_at(start)
        if _PASSES_ON.search(self.path) or self.path.endswith(".ipynb") or self._lists_names:
            return True
        if is_found_by_name(self.path, name) or self._is_for_the_test_runner(imported, home):
            return True
        if re.search(rb"\b%b +as +%b\b" % ((re.escape(name.encode()),) * 2), line):
            return True
        heads = list(self._heads_around(start))
        if any(word in (b"try", b"except", b"with") for _, _, word in heads):
            return True  # It finds out whether the module is there.
        if (
            heads
            and self.keep_mark
            and self.keep_mark.search(self.line_at(heads[min(1, len(heads) - 1)][0]))
        ):
            return True
        return self._is_for_its_effects(imported, start, home)

    @cached_property
    def _lists_names(self) -> bool:
        """Whether the file gets at its names other than by spelling them."""
        if self.facts.public is None and b"__all__" in self.text:
            return True
        return self.has_code(
            re.compile(rb"(?<![\w.])(?:globals|locals|vars|dir)\(\)|(?<![\w.])e(?:val|xec)\(")
        )

    def _is_for_the_test_runner(self, imported: Import, home: str) -> bool:
        if not re.search(r"(^|/)(test\w*|\w+_tests?)(\.py$|/)", self.path):
            return False
        name = imported.local
        if re.match("test_|Test", name) or (home and re.search("Test(s|Case)?$", name)):
            return name != "TestCase" and name != "TestClient"
        word = re.escape(name)
        if re.search(rf"def \w+\([^)]*\b{word}\b|usefixtures\([^)]*\b{word}\b".encode(), self.text):
            return True
        original = re.escape(imported.members[-1]) if imported.members else word
        fixture = rf"fixture\b(?:(?!\bdef )[\s\S]){{0,400}}def {original}\("
        return home in self.tree.paths and bool(re.search(fixture, self.tree.text(home)))

    def _is_for_its_effects(self, imported: Import, start: int, home: str) -> bool:
        top = imported.module.partition(".")[0]
        if top in sys.stdlib_module_names and not home:
            return top in _HAS_EFFECTS
        if not imported.members and self.text.startswith(
            b".", start + len(imported.local.encode())
        ):
            return True  # As `import app.signals`.
        is_module = not imported.members or re.search(
            rf"(^|/){re.escape(imported.members[-1])}(/__init__)?\.py$", home
        )
        if not is_module or home not in self.tree.paths:
            return False
        is_nested = imported.local not in self.facts.scopes[MODULE_SCOPE].names
        return (
            is_nested
            or home.endswith("__init__.py")
            or bool(_RUNS_CODE.search(self.tree.text(home)))
        )

    def string_may_use(self, string: bytes) -> bool:
        return bool(_TYPE_IN_A_STRING.fullmatch(string))

    def passes_imports_on(self) -> bool:
        return True

    def standard_imports(self, name: str) -> Sequence[Import]:
        return standard_imports(name)

    def is_in_reach(self, imported: Import, home: str) -> bool:
        return not home.endswith(("conftest.py", ".ipynb"))

    def specifiers(self, home: str, model: str, others: Collection[str]) -> Iterable[str]:
        steps = re.sub(r"(^|/)__init__\.pyi?$|\.pyi?$", "", home).split("/")
        here = self.folder.split("/") if self.folder else []
        shared = len(posixpath.commonprefix([steps, here]))  # type: ignore[type-var]
        relative = "." * (len(here) - shared + 1) + ".".join(steps[shared:])
        starts = sorted(range(len(steps)), key=lambda n: self._is_package("/".join(steps[:n])))
        absolute = [".".join(steps[n:]) for n in starts if steps[n] != "src"]
        if model and not model.startswith("."):
            absolute.insert(0, model)
        absolute = [each for each in absolute if all(map(str.isidentifier, each.split(".")))]
        if not self._is_package("/".join(here[:shared])):
            return absolute
        dotted = [each for each in others if each.startswith(".")]
        is_relative = 2 * len(dotted) > len(others) if others else model.startswith(".")
        return [relative, *absolute] if is_relative else [*absolute, relative]

    def _is_package(self, folder: str) -> bool:
        return posixpath.join(folder, "__init__.py") in self.tree.paths

    def moved_specifier(self, specifier: str, importer: str) -> str:
        is_elsewhere = specifier.startswith(".") and posixpath.dirname(importer) != self.folder
        return "" if is_elsewhere else specifier

    def statement(self, imported: Import) -> str:
        module, members, local, _ = imported
        alias = "" if local == (members[-1] if members else module) else f" as {local}"
        if members:
            return f"from {module} import {members[-1]}{alias}"
        package, _, name = module.rpartition(".")
        if module.startswith("."):
            package = package if package.strip(".") else f"{package}."
            return self.statement(Import(package, (name,), local))
        return f"import {module}{alias}"


RULES = PythonNames
