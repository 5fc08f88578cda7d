"""The customs of imports in TypeScript and JavaScript. `import_forms.py` reads them."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from tree_sitter import Node

from lodemap_base.errors import Refusal, quoted
from lodemap_index.languages.import_syntax import (
    FIRST,
    LAST,
    OWN,
    RELATIVE,
    STANDARD,
    ImportSyntax,
    own_or_third_party,
    with_usual_quotes,
)
from lodemap_index.languages.import_syntax.homes import Home, Piece, home_in
from lodemap_index.languages.import_syntax.orders import (
    Key,
    by_folded_module,
    by_folded_name,
    by_name,
    natural,
)
from lodemap_index.languages.import_syntax.written import Parsed, Written, usual
from lodemap_index.languages.spec import Modules
from lodemap_index.languages.typescript import COMPONENTS
from lodemap_index.languages.typescript.import_forms import EFFECT, statements_at
from lodemap_index.languages.typescript.markup import MarkupScanner, Script
from lodemap_index.model.imports import EVERYTHING, ImportedName
from lodemap_index.refactor.splices import Splice

_BUILT_IN = re.compile(
    r"(node|bun):.*|(assert|async_hooks|buffer|child_process|cluster|crypto|dgram|dns|events|fs"
    r"|https?|http2|module|net|os|path|perf_hooks|process|querystring|readline|stream|timers|tls"
    r"|string_decoder|tty|url|util|v8|vm|worker_threads|zlib)(/.*)?"
)
_EXPORTS = LAST + 1
_STYLE_SHEET = re.compile(r"\.(s?[ac]ss|less|styl)\b")
_DIRECTIVE = re.compile(rb""""[^"]*";?|'[^']*';?""")
_BRACES = re.compile(rb"(?m)^[ \t]*(?:import|export|const)[\w ,]*\{( ?)\w.*\} *(?:from|= *require)")
_NEW_SCRIPTS = {
    "vue": b"<script setup>\n%b\n</script>\n\n",
    "svelte": b"<script>\n\t%b\n</script>\n\n",
    "astro": b"---\n%b\n---\n",
}
_ENDED = re.compile(r"(expression|return|throw)_statement|(lexical|variable)_declaration")


def _by_distance(file: Parsed, written: Written) -> Key:
    """Packages, then the files that are furthest up."""
    module = written.statement.module
    steps = re.split("/", natural(module.lower()))
    return module.startswith("."), -steps.count(".."), steps


def _types_first(file: Parsed, written: Written) -> Key:
    return not written.form.endswith("type"), *_by_distance(file, written)


def _types_last(file: Parsed, written: Written) -> Key:
    return written.form.endswith("type"), *_by_distance(file, written)


def _by_first_name(file: Parsed, written: Written) -> Key:
    first = [name.local.lower() for name in written.statement.names[:1]]
    return first, written.statement.module


class ScriptImports(ImportSyntax):
    """A default import has the name `default`; one for its effects has neither name nor local."""

    example = 'import { join } from "node:path"'
    keyword = re.compile(rb"\b(?:import|from|require)\b")
    orders = (_by_distance, by_folded_module, _types_first, _types_last, _by_first_name)
    name_orders = (
        by_folded_name,
        by_name,
        lambda name: (natural(name.local.lower()),),
        lambda name: (name.is_type, *by_folded_name(name)),
        lambda name: (not name.is_type, *by_folded_name(name)),
    )
    header = re.compile(
        rb"^/// *<|eslint-(disable|env)(?!-)|@(jest|vitest)-env|@ts-(no)?check|@(flow|jsx|format)"
        rb"|^/\* *global |@packageDocumentation"
    )
    apart = (_EXPORTS,)
    width = 80
    settings = (
        *(f".prettierrc{ending}" for ending in ("", ".json", ".yaml", ".yml", ".js", ".cjs")),
        *(f"prettier.config.{ending}" for ending in ("js", "cjs", "mjs")),
        "biome.json",
        "package.json",
    )
    indent = b"  "

    def read(self, file: Parsed, node: Node) -> Iterator[Written]:
        return statements_at(file, node)

    def alone(self, dialect: str, statements: bytes) -> bytes:
        if dialect in COMPONENTS:
            return b'<script lang="ts">\n%b\n</script>\n' % statements
        return statements

    def home(self, file: Parsed, new: Written) -> Home:
        if file.path.endswith(".cjs") and new.form.startswith(("import", "export")):
            raise Refusal(f"{quoted(file.path)} is a CommonJS module; import with `require`")
        if file.dialect not in COMPONENTS:
            return super().home(file, new)
        scripts = _scripts(file)
        if file.dialect == "astro":
            scripts = [script for script in scripts if script.is_front_matter]
        if any("src" in script.attributes for script in scripts):
            raise Refusal(
                f"{quoted(file.path)} takes its script from another file; import it there"
            )
        if not scripts:
            return Home([], heading=_NEW_SCRIPTS.get(file.dialect, _NEW_SCRIPTS["vue"]))
        start, end = max(scripts, key=_is_for_instances).span
        pieces = [piece for piece in self.pieces(file) if start <= piece.start < end]
        return home_in(pieces, lambda piece: self.is_preamble(file, piece), start)

    def is_preamble(self, file: Parsed, piece: Piece) -> bool:
        return piece.kind == "hash_bang_line" or bool(_DIRECTIVE.fullmatch(file.text, *piece[:2]))

    def padding(self, file: Parsed) -> bytes:
        return usual(_BRACES.findall(file.text), b" ")

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        module = written.statement.module
        if written.statement.is_export:
            return _EXPORTS
        if written.form == EFFECT and _STYLE_SHEET.search(module):
            return LAST
        if written.form == EFFECT and not module.startswith("."):
            return FIRST
        if module.startswith("."):
            return RELATIVE
        if _BUILT_IN.fullmatch(module):
            return STANDARD
        is_alias = module.startswith(("@/", "~", "#", "$lib"))
        return OWN if is_alias else own_or_third_party(file, module, modules)

    def must_follow(self, others: Sequence[Written], new: Written) -> int:
        """What is imported first for its effects, such as a polyfill, may prepare for the rest."""
        leading = takewhile(lambda each: each.form == EFFECT, others)
        return sum(not _STYLE_SHEET.search(each.statement.module) for each in leading)

    def origin(self, written: Written, name: ImportedName) -> Key:
        module = written.statement.module.removeprefix("node:")
        return module, name.name, written.statement.is_export

    def covers(self, old: Written, has: ImportedName, new: Written, name: ImportedName) -> bool:
        if new.form == EFFECT and old.form == EFFECT:
            return old.statement.module == new.statement.module
        return super().covers(old, has, new, name)

    def joined(
        self, file: Parsed, old: Written, new: Written, name: ImportedName, spelled: bytes
    ) -> bytes | Splice | None:
        had = old.statement.names
        if old.statement.module != new.statement.module:
            return None
        if any(each.name in (EVERYTHING, "") for each in (name, *had)):
            return None
        is_listed = new.names is not None and (name.start, name.end) in new.names.items
        if old.form != new.form:
            has_inline_types = old.form == "import" and any(each.is_type for each in had)
            if is_listed and new.form == "import type" and has_inline_types:
                return b"type " + spelled
            is_inline_type = old.form == "import type" and new.form == "import" and name.is_type
            return spelled.removeprefix(b"type").lstrip() if is_inline_type and old.names else None
        if is_listed and old.names:
            return spelled
        if old.form != "import":
            return None
        if is_listed:
            return Splice(had[0].end, had[0].end, b", " + self._in_braces(file, spelled))
        if old.names and len(old.outer[0].items) == 1:
            return Splice(old.names.start - 1, old.names.start - 1, spelled + b", ")
        return None

    def spelled(
        self, file: Parsed, others: Sequence[Written], given: Parsed, new: Written
    ) -> bytes:
        statement, start = with_usual_quotes(file, others, given, new), new.statement.start
        if new.names and b"\n" not in statement and _BRACES.search(file.text):
            first, last = new.names.start - start, new.names.end - start
            braces = self._in_braces(file, statement[first:last].strip())
            statement = statement[: first - 1] + braces + statement[last + 1 :]
        models = [each.span for each in others] or map(file.span, _ended(file.root))
        ends = (file.text.endswith(b";", 0, end) for _, end in models)
        has_semicolon = usual(ends, statement.endswith(b";"))
        return statement.removesuffix(b";") + (b";" if has_semicolon else b"")

    def _in_braces(self, file: Parsed, names: bytes) -> bytes:
        return b"{%b%b%b}" % (self.padding(file), names, self.padding(file))


def _ended(root: Node) -> Iterator[Node]:
    """Some statements that may end in a semicolon."""
    pending = [root]
    for node in pending:
        if _ENDED.fullmatch(node.type):
            yield node
        elif len(pending) < 2000:
            pending += node.named_children


def _scripts(file: Parsed) -> list[Script]:
    return [each for each in MarkupScanner(file.text, file.dialect) if isinstance(each, Script)]


def _is_for_instances(script: Script) -> tuple[bool, bool]:
    is_shared = not script.attributes.keys().isdisjoint(("module", "context"))
    return script.is_front_matter or "setup" in script.attributes, not is_shared


SYNTAX = ScriptImports()
