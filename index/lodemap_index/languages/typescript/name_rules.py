"""Which free names of a script are undefined, and which imports have a purpose besides a name."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from lodemap_index.languages.name_rules import Import, NameRules, Sight
from lodemap_index.languages.typescript import SCRIPTS, hyphenated, platform_names
from lodemap_index.languages.typescript.specifiers import is_path
from lodemap_index.lowering.manifests import join, upwards
from lodemap_index.model.declarations import MODULE_SCOPE
from lodemap_index.model.facts import Role

_COMPONENTS = (".vue", ".svelte", ".astro")
_TYPED = (".ts", ".tsx", ".mts", ".cts")
_ENDING = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_MAKES_NAMES = re.compile(rb"(?<![\w.$])(?:eval\(|with ?\((?![^\n]*\) *:)|importScripts\()")
_UNIVERSAL_MODULE = re.compile(rb"typeof (?:module|exports|define)\b")
_TURNS_CHECKS_OFF = re.compile(rb"@ts-nocheck|@flow\b|/\* *eslint-disable(?: *\*/|[^*]*no-undef\b)")
_EXCUSE = re.compile(
    rb"@ts-(?:ignore|expect-error)|no-undef\b|eslint-disable-(?:next-)?line *(?:\*/|$)"
)
_AUTO_IMPORTS = re.compile(
    r'"(?:nuxt3?|nitro(?:pack)?|unimport|wxt|[\w@/-]*auto-import[\w-]*)"\s*:'
)
_GLOBAL_RUNNERS = re.compile(
    r'"(?:@types/)?(?:jest[\w-]*|mocha|jasmine[\w-]*|cypress|qunit|karma|react-scripts|detox|bun'
    r'|@wdio/[\w-]+|@vue/cli-plugin-unit-\w+|ts-jest)"|--globals|bun test'
)
_CONFIGS = re.compile(
    r"(^|/)(\.eslintrc[^/]*|\.jshintrc|biome\.jsonc?|\.oxlintrc\.json|package\.json)$"
)
_CONFIG_SCRIPT = re.compile(
    r"(^|/)([^/]*(config|webpack|\.conf|eslintrc|gulpfile|setup)[^/]*)$", re.I
)
_PAGES = re.compile(r"\.(html?|ejs|hbs|pug|erb|jinja2?|j2|twig|cshtml|liquid|njk)$")
_LOADS_A_LIBRARY = re.compile(
    r"""<script\b[^>]*\bsrc=["']?(?:https?:|//|[^>]*(?:\.min\.|vendor|\{))"""
)
_JSX = re.compile(rb"</|/>")
_JSX_FACTORIES = ("React", "h", "jsx", "Fragment", "createElement", "preact", "m", "JSX")


class ScriptNames(NameRules):
    doc_link = re.compile(rb"\{[^@]*\}|\{@\w+[^}]*|@(?:see|jsx\w*|extends|implements|throws)\b.*")
    keep_mark = re.compile(rb"no-unused|eslint-disable-line|biome-ignore")

    def is_predeclared(self, name: str) -> bool:
        if name in platform_names.PREDECLARED or not re.fullmatch(r"[\w$]+", name):
            return True
        return self.path.endswith(_COMPONENTS) and bool(
            platform_names.OF_COMPONENTS.fullmatch(name)
        )

    def obstacle(self) -> str:
        if _TURNS_CHECKS_OFF.search(self.text):
            return "a comment that turns checks off"
        if self.has_code(_MAKES_NAMES):
            return "names that are made at run time"
        is_script = self.facts.scopes[MODULE_SCOPE].merge_key == SCRIPTS
        if self.path.endswith((".js", ".jsx")) and '"type": "module"' not in self._manifests:
            if is_script or _UNIVERSAL_MODULE.search(self.text):
                return "the globals that scripts share"
        return "auto-imports" if _AUTO_IMPORTS.search(self._manifests) else ""

    @cached_property
    def _manifests(self) -> str:
        paths = [join(folder, "package.json") for folder in upwards(self.folder)]
        return "".join(self.tree.text(path) for path in paths if path in self.tree.paths)

    def sight(self, name: str, starts: Sequence[int]) -> Sight:
        word = re.escape(name.encode())
        tested = rb"typeof +%b *[!=]=|[!=]= *typeof +%b\b|/\* *globals?\s[^*]*%b\b" % (
            word,
            word,
            word,
        )
        if re.search(tested, self.text) or any(map(self._is_excused, starts)):
            return Sight.NONE
        if self.path.endswith(_COMPONENTS) and not any(map(self._is_in_a_script, starts)):
            return Sight.NONE
        if name in platform_names.OF_TEST_RUNNERS:
            return Sight.NONE if self._has_test_globals else Sight.POOR
        if self._is_configured(name) or self._is_a_library_s_namespace(name, starts):
            return Sight.NONE
        if platform_names.MAY_BE_GLOBAL.fullmatch(name) or self.path.endswith(".d.ts"):
            return Sight.POOR
        if self.path.endswith(_TYPED):
            return Sight.POOR if self._has_unread_types(name) else Sight.GOOD
        is_assigned = any(site.role == Role.WRITE for site in self.facts.sites(name))
        return Sight.POOR if is_assigned or self._pages_load_libraries else Sight.GOOD

    def _is_excused(self, at: int) -> bool:
        above = self.text.rfind(b"\n", 0, at)
        return any(_EXCUSE.search(self.line_at(each)) for each in (at, max(above, 0)))

    def _is_in_a_script(self, at: int) -> bool:
        is_front_matter = self.text.startswith(b"---") and at < self.text.find(b"\n---")
        opened, closed = (self.text.rfind(tag, 0, at) for tag in (b"<script", b"</script"))
        return is_front_matter or (opened > closed and not self.path.endswith(".astro"))

    @cached_property
    def _has_test_globals(self) -> bool:
        if _GLOBAL_RUNNERS.search(self._manifests):
            return True
        configs = filter(_CONFIG_SCRIPT.search, self.tree.mentioning("globals"))
        return any(re.search(r"\bglobals: *true", self.tree.text(path)) for path in configs)

    def _is_configured(self, name: str) -> bool:
        """Whether a bundler's or a linter's settings have the name as a key, or a page sets it."""
        word = re.escape(name)
        key = re.compile(
            rf"""(?<![\w$./-])["']?{word}["']?\s*:|global(?:This)?\W+{word}\b|stubGlobal\(.{word}"""
        )
        scripts = [
            p for p in self.tree.mentioning(name) if p != self.path and _CONFIG_SCRIPT.search(p)
        ]
        if any(
            key.search(text) and re.search(r"(?i)define|global|provide", text)
            for text in map(self.tree.text, scripts)
        ):
            return True
        configs = self.files_naming(name, _CONFIGS)
        if any(
            re.search(rf'globals"?\s*:\s*[{{\[][^}}\]]*\b{word}\b', self.tree.text(p))
            for p in configs
        ):
            return True
        declares = re.compile(rf"(?:\b(?:var|let|const|function|class) +|window\.){word}\b")
        return any(
            declares.search(self.tree.text(path)) for path in self.files_naming(name, _PAGES)
        )

    def _is_a_library_s_namespace(self, name: str, starts: Sequence[int]) -> bool:
        """A library that is also a script lends types such as `React.FC` without an import."""
        after = (self.text[at + len(name) :][:2] for at in starts)
        is_for_types = all(re.fullmatch(rb"\.[A-Z]", each) for each in after)
        return (
            is_for_types
            and self.path.endswith(_TYPED)
            and (name == "React" or f'/{name.lower()}"' in self._manifests)
        )

    def _has_unread_types(self, name: str) -> bool:
        if re.search(rf'"@types/{re.escape(name.lower())}\b', self._manifests):
            return True
        return b"/// <reference" in self.text or any(p.endswith(".d.ts") for p in self.tree.skipped)

    @cached_property
    def _pages_load_libraries(self) -> bool:
        pages = filter(_PAGES.search, self.tree.not_code)
        return any(_LOADS_A_LIBRARY.search(self.tree.text(path)) for path in pages)

    def may_export_unseen(self, name: str) -> bool:
        stem = _ENDING.sub("", self.path)
        if name == "default" or self.path.endswith((*_COMPONENTS, ".d.ts")):
            return True
        if any(f"{stem}.d.{ending}" in self.tree.paths for ending in ("ts", "mts", "cts")):
            return True
        is_module = re.search(rb"(?m)^export\b", self.text)
        return not is_module or self.has_code(re.compile(rb"\bexports\b|\bexport *="))

    def may_fail(self, start: int) -> bool:
        opening = self.text.rfind(b"import", 0, start)
        is_static = re.compile(rb"(?:import|export)\b[^;()=]*").fullmatch(
            self.text, max(opening, self.text.rfind(b"export", 0, start), 0), start
        )
        return not is_static or self._is_excused(start) or self._is_excused(max(opening, 0))

    def is_kept(self, imported: Import, start: int, home: str) -> bool:
        name = imported.local
        if name.startswith("_") or _TURNS_CHECKS_OFF.search(self.text) or b"eval(" in self.text:
            return True
        above = self.line_at(max(self.text.rfind(b"\n", 0, start), 0))
        if (
            b"disable-next-line" in above
            or b"@ts-" in above
            or b"export import" in self.line_at(start)
        ):
            return True
        if self.path.endswith(_COMPONENTS):
            spelled = hyphenated(name)  # A tag, or a directive such as `v-focus`.
            return spelled != name and spelled.encode() in self.text.lower()
        is_jsx = not self.path.endswith((".ts", ".mts", ".cts")) and _JSX.search(self.text)
        return bool(is_jsx) and (name in _JSX_FACTORIES or self._is_jsx_factory(name))

    def _is_jsx_factory(self, name: str) -> bool:
        configs = self.files_naming(name, re.compile(r"(^|/)([tj]sconfig[^/]*\.json|\.babelrc)$"))
        return bool(configs)

    def keyword_of(self, start: int) -> str:
        before = self.text[max(self.text.rfind(b"import", 0, start), 0) : start]
        return "type" if re.match(rb"import type\b|(?s:.*)\btype +\Z", before) else ""

    def standard_imports(self, name: str) -> Sequence[Import]:
        if name in platform_names.STANDARD_MODULES and f"{name}.".encode() in self.text:
            return [Import(f"node:{name}", ("default",), name)]
        homes = [home for home, names in platform_names.STANDARD_MEMBERS.items() if name in names]
        return [Import(f"node:{home}", (name,), name) for home in homes]

    def specifiers(self, home: str, model: str, others: Collection[str]) -> Iterable[str]:
        relative = [each for each in others if is_path(each)]
        aliased = [] if is_path(model) or not model else [model]
        steps = _without_index(_ENDING.sub("", home)).split("/")
        for prefix in dict.fromkeys(each.partition("/")[0] for each in others if not is_path(each)):
            aliased += ["/".join([prefix, *steps[n:]]) for n in range(len(steps))]
        path = _relative(home, self.folder)
        sample = next(iter([each for each in (model, *relative) if is_path(each)]), "")
        if re.search(r"\.[cm]?jsx?$", sample):
            path = re.sub(r"(?:\.d)?\.([cm]?)tsx?$", r".\1js", path)
        elif not re.search(r"\.[cm]?tsx?$", sample) and not path.endswith((".mjs", ".cjs")):
            path = _without_index(_ENDING.sub("", path))
        is_aliased = (model and not is_path(model)) or (not model and not relative)
        return [*aliased, path] if is_aliased else [path, *aliased]

    def moved_specifier(self, specifier: str, importer: str) -> str:
        if not is_path(specifier):
            return specifier
        return _relative(join(posixpath.dirname(importer), specifier), self.folder)

    def statement(self, imported: Import) -> str:
        module, members, local, keyword = imported
        sample = re.search(rb"""(?:from |require\()(["'])[^\n]*?\1\)?(;?)""", self.text)
        quote, end = (sample[1].decode(), sample[2].decode()) if sample else ('"', ";")
        source, member = f"{quote}{module}{quote}", members[0] if members else ""
        if self._is_commonjs or (keyword == "require" and not self._has_module_syntax):
            key = local if member == local else f"{member}: {local}"
            target = local if member in ("", "default") else f"{{ {key} }}"
            return f"const {target} = require({source}){end}"
        if member == "default" or (not member and keyword == "require"):
            clause = local
        elif not member:
            clause = f"* as {local}"
        else:
            clause = f"{{ {local} }}" if member == local else f"{{ {member} as {local} }}"
        is_type = keyword == "type" and self.path.endswith((*_TYPED, *_COMPONENTS))
        return f"import {'type ' if is_type else ''}{clause} from {source}{end}"

    @property
    def _has_module_syntax(self) -> bool:
        return self.path.endswith((*_TYPED, ".mjs")) or bool(
            re.search(rb"(?m)^\s*(?:im|ex)port\b[^(]", self.text)
        )

    @property
    def _is_commonjs(self) -> bool:
        signs = re.search(rb"\brequire\(|\bexports\b", self.text) or self.path.endswith(".cjs")
        return bool(signs) and not self._has_module_syntax


def _relative(path: str, folder: str) -> str:
    found = posixpath.relpath(f"/{path}", f"/{folder}")
    return found if is_path(found) else f"./{found}"


def _without_index(path: str) -> str:
    return path.removesuffix("/index")


RULES = ScriptNames
