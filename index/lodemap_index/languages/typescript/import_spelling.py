"""How a script would write an import."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence

from lodemap_index.languages.name_rules import TYPE_ONLY, WHOLE_VALUE, Import, SpellingRules
from lodemap_index.languages.typescript import platform_names
from lodemap_index.languages.typescript.specifiers import is_path
from lodemap_index.lowering.manifests import join, upwards

COMPONENT_FILES = (".vue", ".svelte", ".astro")
TYPED_FILES = (".ts", ".tsx", ".mts", ".cts")
ENDING = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_MODULE_SYNTAX = re.compile(rb"(?m)^\s*(?:import|export)\b[^(]")
_A_SPECIFIER = re.compile(rb"""(?:from |require\()(["'])[^\n]*?\1\)?(;?)""")


class ScriptSpelling(SpellingRules):
    module_members = ("default",)

    def as_written(self, imported: Import, start: int) -> Import:
        before = self.text[max(self.text.rfind(b"import ", 0, start), 0) : start]
        is_type = re.match(rb"import type\b[^;]*\Z|(?s:.*)\btype +\Z", before)
        return imported._replace(keyword=TYPE_ONLY) if is_type else imported

    def standard_imports(self, name: str) -> Sequence[Import]:
        members = platform_names.STANDARD_MODULES.get(name, "")
        if members and self.spells(rf"\bNAME\.(?:{members})\b", name):
            return [Import(f"node:{name}", ("default",), name)]
        homes = [home for home, names in platform_names.STANDARD_MEMBERS.items() if name in names]
        return [Import(f"node:{home}", (name,), name) for home in homes]

    def modules_named(self, name: str) -> Iterable[str]:
        named = re.compile(rf"(^|/){re.escape(name)}(/index)?\.([cm]?[jt]sx?|vue|svelte|astro)$")
        paths = [path for path in self.tree.paths if name in path and named.search(path)]
        return [
            path
            for path in paths
            if path.endswith(COMPONENT_FILES) or "export default" in self.tree.text(path)
        ]

    def is_in_reach(self, imported: Import, home: str) -> bool:
        """Another package is imported by its name, and not by a path."""
        if "__mocks__/" in home:
            return False
        is_by_path = home and is_path(imported.module)
        return not is_by_path or self._package_of(home) == self._package_of(self.path)

    def _package_of(self, path: str) -> str:
        folders = upwards(posixpath.dirname(path))
        return next((up for up in folders if join(up, "package.json") in self.tree.paths), "")

    def specifiers(self, home: str, model: str, others: Collection[str]) -> Iterable[str]:
        steps = _bare(home).split("/")
        prefixes = dict.fromkeys(each.partition("/")[0] for each in others if not is_path(each))
        aliased = ["/".join([prefix, *steps[n:]]) for prefix in prefixes for n in range(len(steps))]
        if model and not is_path(model):
            aliased.insert(0, model)
        relative = [each for each in (model, *others) if is_path(each)]
        path = self._with_ending_as(_relative(home, self.folder), relative)
        prefers_paths = is_path(model) if model else 2 * len(relative) >= len(others)
        return [path, *aliased] if prefers_paths else [*aliased, path]

    def _with_ending_as(self, path: str, samples: list[str]) -> str:
        if any(re.search(r"\.[cm]?tsx?$", each) for each in samples):
            return path
        needs_ending = path.endswith((".mjs", ".cjs", ".mts", ".cts")) or self.path.endswith(".mjs")
        if needs_ending or any(ENDING.search(each) for each in samples):
            return re.sub(r"(?:\.d)?\.([cm]?)tsx?$", r".\1js", path)
        return _bare(path)

    def moved_specifier(self, specifier: str, importer: str) -> str:
        if not is_path(specifier):
            return specifier
        return _relative(join(posixpath.dirname(importer), specifier), self.folder)

    def statement(self, imported: Import) -> str:
        module, members, local, keyword = imported
        sample = _A_SPECIFIER.search(self.text)
        quote, end = (sample[1].decode(), sample[2].decode()) if sample else ('"', ";")
        source, member = f"{quote}{module}{quote}", members[0] if members else ""
        if self._requires(keyword):
            key = local if member == local else f"{member}: {local}"
            target = local if member in ("", "default") else f"{{ {key} }}"
            return f"const {target} = require({source}){end}"
        if member == "default" or (not member and keyword == WHOLE_VALUE):
            clause = local
        elif not member:
            clause = f"* as {local}"
        else:
            clause = f"{{ {local} }}" if member == local else f"{{ {member} as {local} }}"
        opening = "import type" if keyword == TYPE_ONLY else "import"
        return f"{opening} {clause} from {source}{end}"

    def _requires(self, keyword: str) -> bool:
        if self.path.endswith((*TYPED_FILES, *COMPONENT_FILES, ".mjs")):
            return False
        has_signs = re.search(rb"\brequire\(|\bexports\b", self.text) or self.path.endswith(".cjs")
        return bool(has_signs or keyword == WHOLE_VALUE) and not _MODULE_SYNTAX.search(self.text)


def _relative(path: str, folder: str) -> str:
    found = posixpath.relpath(f"/{path}", f"/{folder}")
    return found if is_path(found) else f"./{found}"


def _bare(path: str) -> str:
    return ENDING.sub("", path).removesuffix("/index")
