"""Which free names of a script are undefined, and which imports have another purpose."""

import re
from collections.abc import Sequence
from functools import cached_property

from lodemap_index.languages.name_rules import (
    Import,
    NameRules,
    Sight,
    UndefinedRules,
    UnusedRules,
    Use,
)
from lodemap_index.languages.typescript import SCRIPTS, hyphenated, platform_names
from lodemap_index.languages.typescript.ambient_names import Surroundings
from lodemap_index.languages.typescript.import_spelling import (
    COMPONENT_FILES,
    ENDING,
    TYPED_FILES,
    ScriptSpelling,
)
from lodemap_index.model.declarations import MODULE_SCOPE
from lodemap_index.model.facts import Role

_MAKES_NAMES = re.compile(
    rb"(?:eval|importScripts)\((?<![\w.$]eval\()|(?m:^[ \t]*with ?\(.*\) *\{?$)"
)
_UNIVERSAL_MODULE = re.compile(rb"typeof \(?(?:module|exports|define)\b")
_TURNS_CHECKS_OFF = re.compile(rb"@ts-nocheck|/\* *eslint-disable(?: *\*/|[^*]*no-undef\b)")
_FLOW = re.compile(rb"(?m)^\s*(?://|/?\*+) *@(?:no)?flow\b")
_EXCUSE = re.compile(
    rb"@ts-(?:ignore|expect-error)|no-undef\b|eslint-disable-[\w-]*line *(?:\*/|$)"
)
_TESTED_FOR = (
    r"typeof[ (]+NAME\)? *(?:[!=]=|[<>] *.u\b)|[!=]= *typeof[ (]+NAME\b"
    r"|/\* *globals?[\s:][^*]*NAME\b"
)
_STATIC_IMPORT = re.compile(rb"(?:import|export)\b[^;()=]*")
_KEEP_MARK = re.compile(rb"no-unused|eslint-disable-[\w-]*line|biome-ignore|@ts-|^\s*export import")
_JSX_FACTORIES = ("React", "h", "jsx", "Fragment", "createElement", "preact", "m", "JSX")
_COMPILERS_SETTINGS = re.compile(r"(^|/)([tj]sconfig[^/]*\.json|\.babelrc)$")


class ScriptUndefined(UndefinedRules):
    @cached_property
    def _around(self) -> Surroundings:
        return Surroundings(self)

    def is_predeclared(self, name: str) -> bool:
        if name in platform_names.PREDECLARED or not re.fullmatch(r"[\w$]+", name):
            return True
        is_component = self.path.endswith(COMPONENT_FILES)
        return is_component and bool(platform_names.OF_COMPONENTS.fullmatch(name))

    def obstacle(self) -> str:
        if _TURNS_CHECKS_OFF.search(self.text):
            return "a comment that turns checks off"
        if any(w in self.text for w in (b"eval(", b"with", b"Scripts(")) and self.has_code(
            _MAKES_NAMES
        ):
            return "names that are made at run time"
        if self.path.endswith((".js", ".jsx")):
            is_script = self.facts.scopes[MODULE_SCOPE].merge_key == SCRIPTS
            if is_script or _UNIVERSAL_MODULE.search(self.text):
                return "the globals that scripts share"
            if _FLOW.search(self.text):
                return "Flow's types"
        return "auto-imports" if self._around.has_auto_imports else ""

    def sight(self, name: str, uses: Sequence[Use]) -> Sight:
        around = self._around
        if self.spells(_TESTED_FOR, name) or around.runner_defines(name) or around.defines(name):
            return Sight.NONE
        if name in platform_names.OF_TEST_RUNNERS or platform_names.MAY_BE_GLOBAL.fullmatch(name):
            return Sight.POOR
        if self.path.endswith(TYPED_FILES):
            is_open = self.path.endswith(".d.ts") or around.may_have_unread_types(name)
            return Sight.POOR if is_open else Sight.GOOD
        is_assigned = any(site.role == Role.WRITE for site in self.facts.sites(name))
        return Sight.POOR if is_assigned or around.page_may_load_libraries else Sight.GOOD

    def is_excused(self, use: Use) -> bool:
        if self.path.endswith(COMPONENT_FILES) and not self._is_in_the_script(use.start):
            return True
        # A library that is also a script lends its types, as `React.FC`, without an import.
        is_namespace = use.is_type and self.text.startswith(b".", use.end)
        if is_namespace and (use.name == "React" or self._around.depends_on(use.name.lower())):
            return True
        return self._is_excused_by_a_comment(use.start)

    def _is_excused_by_a_comment(self, at: int) -> bool:
        return bool(_EXCUSE.search(self.line_at(at)) or _EXCUSE.search(self.line_above(at)))

    def _is_in_the_script(self, at: int) -> bool:
        if self.path.endswith(".astro"):
            return self.text.startswith(b"---") and at < self.text.find(b"\n---")
        return self.text.rfind(b"<script", 0, at) > self.text.rfind(b"</script", 0, at)

    def may_export_unseen(self, name: str) -> bool:
        if name == "default" or self.path.endswith((*COMPONENT_FILES, ".d.ts")):
            return True
        stem = ENDING.sub("", self.path)
        if any(f"{stem}.d.{ending}" in self.tree.paths for ending in ("ts", "mts", "cts")):
            return True
        is_module = re.search(rb"(?m)^export\b", self.text)
        return not is_module or self.has_code(re.compile(rb"(?<![\w.$])(?:module\.)?exports\b"))

    def may_fail(self, start: int) -> bool:
        """Only a statement fails on a missing name: a call gives `undefined`."""
        opening = max(self.text.rfind(word, 0, start) for word in (b"import ", b"export "))
        is_static = opening >= 0 and _STATIC_IMPORT.fullmatch(self.text, opening, start)
        return not is_static or any(map(self._is_excused_by_a_comment, (start, opening)))


class ScriptUnused(UnusedRules):
    doc_link = re.compile(rb"\{[^@]*\}|\{@\w+[^}]*|@(?:see|jsx\w*|extends|implements|throws)\b.*")

    def is_kept(self, imported: Import, start: int, home: str) -> bool:
        name = imported.local
        if self.path.endswith(".d.ts"):
            return True  # It may be what makes the file a module.
        if name.startswith("_") or _TURNS_CHECKS_OFF.search(self.text) or b"eval(" in self.text:
            return True
        if _KEEP_MARK.search(self.line_at(start)) or _KEEP_MARK.search(self.line_above(start)):
            return True
        if self.path.endswith(COMPONENT_FILES) and hyphenated(name) != name:
            # A template may spell it as a tag, or as a directive such as `v-focus`.
            return self.spells(r"[<\s]NAME\b", hyphenated(name))
        may_have_jsx = not self.path.endswith((".ts", ".mts", ".cts"))
        if not (may_have_jsx and re.search(rb"</|/>", self.text)):
            return False
        return name in _JSX_FACTORIES or bool(self.files_naming(name, _COMPILERS_SETTINGS))


RULES = NameRules(ScriptUndefined, ScriptUnused, ScriptSpelling)
