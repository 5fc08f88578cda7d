"""The imports, re-exports and `require` declarations of TypeScript and JavaScript."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from lodemap_index.languages import import_syntax as base
from lodemap_index.languages.import_syntax import Home, Key, NameList, Parsed, Written, child, parts
from lodemap_index.languages.spec import Modules
from lodemap_index.languages.typescript import COMPONENTS
from lodemap_index.languages.typescript.markup import MarkupScanner, Script
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement
from lodemap_index.refactor.splices import Splice

DEFAULT = "default"
_REQUIRE, _EFFECT = "require", "effect"
_BUILT_IN = re.compile(
    r"(node|bun):.*|(assert|async_hooks|buffer|child_process|cluster|crypto|dgram|dns|events|fs"
    r"|https?|http2|module|net|os|path|perf_hooks|process|querystring|readline|stream|timers|tls"
    r"|string_decoder|tty|url|util|v8|vm|worker_threads|zlib)(/.*)?"
)
_FOR_THE_FILE = re.compile(
    rb"^/// *<|eslint-(disable|env)(?!-)|@(jest|vitest)-env|@ts-check|global "
)
_ENDED = re.compile(r"(expression|return|throw)_statement|(lexical|variable)_declaration")


def _by_distance(file: Parsed, written: Written) -> Key:
    """Packages, then the files that are furthest up."""
    module = written.statement.module
    steps = re.split("/", base.natural(module.lower()))
    return module.startswith("."), -steps.count(".."), steps


def _types_first(file: Parsed, written: Written) -> Key:
    return not written.form.endswith("type"), *_by_distance(file, written)


def _types_last(file: Parsed, written: Written) -> Key:
    return written.form.endswith("type"), *_by_distance(file, written)


def _by_first_name(file: Parsed, written: Written) -> Key:
    return tuple(name.local.lower() for name in written.statement.names[:1])


class ScriptImports(base.ImportSyntax):
    """A default import has the name `default`; one for its effects has neither name nor local."""

    example = 'import { join } from "node:path"'
    keyword = re.compile(rb"\b(?:import|from|require)\b")
    orders = (_by_distance, base.by_folded_module, _types_first, _types_last, _by_first_name)
    name_orders = (
        base.by_folded_name,
        base.by_name,
        lambda name: (name.is_type, *base.by_folded_name(name)),
        lambda name: (not name.is_type, *base.by_folded_name(name)),
    )
    width = 80
    indent = b"  "

    def read(self, file: Parsed, node: Node) -> Iterator[Written]:
        if node.type in ("import_statement", "export_statement"):
            yield from _module_statement(file, node)
        elif node.type in ("lexical_declaration", "variable_declaration"):
            yield from _required(file, node)
        elif node.type == "expression_statement" and (span := _required_by(file, node.children[0])):
            yield Written(
                _statement(file, node, span, [ImportedName("", "", *span)]), node, _EFFECT
            )

    def alone(self, dialect: str, statements: bytes) -> bytes:
        if dialect in COMPONENTS:
            return b'<script lang="ts">\n%b\n</script>\n' % statements
        return statements

    def home(self, file: Parsed, new: Written) -> Home:
        if file.dialect not in COMPONENTS:
            return super().home(file, new)
        start, end = max(_scripts(file), key=_is_for_instances).span
        nodes = [node for node in file.root.children if start <= node.start_byte < end]
        return base.home_in(nodes, lambda node: self.is_preamble(file, node), start)

    def is_preamble(self, file: Parsed, node: Node) -> bool:
        is_directive = node.type == "expression_statement" and node.children[0].type == "string"
        return is_directive or node.type == "hash_bang_line"

    def is_header(self, comment: bytes) -> bool:
        return super().is_header(comment) or bool(_FOR_THE_FILE.search(comment))

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        module = written.statement.module
        if written.statement.is_export:
            return base.LAST
        if module.startswith("."):
            return base.RELATIVE
        if _BUILT_IN.fullmatch(module):
            return base.STANDARD
        is_alias = module.startswith(("@/", "~", "#", "$lib"))
        return base.OWN if is_alias else base.own_or_third_party(file, module, modules)

    def is_apart(self, section: int) -> bool:
        return section == base.LAST

    def origin(self, written: Written, name: ImportedName) -> Key:
        module = written.statement.module.removeprefix("node:")
        return module, name.name, written.statement.is_export

    def covers(self, old: Written, has: ImportedName, new: Written, name: ImportedName) -> bool:
        if new.form == _EFFECT and old.form == _EFFECT:
            return old.statement.module == new.statement.module
        return super().covers(old, has, new, name)

    def joined(
        self, file: Parsed, old: Written, new: Written, name: ImportedName, spelled: bytes
    ) -> bytes | Splice | None:
        had = old.statement.names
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
            return Splice(had[0].end, had[0].end, b", " + _in_braces(file, spelled))
        if old.names and len(old.outer[0].items) == 1:
            return Splice(old.names.start - 1, old.names.start - 1, spelled + b", ")
        return None

    def spelled(
        self, file: Parsed, others: Sequence[Written], given: Parsed, new: Written
    ) -> bytes:
        statement, start = super().spelled(file, others, given, new), new.statement.start
        first, last = new.statement.module_span
        quotes = [file.text[each.statement.module_span[0] - 1 :][:1] for each in others]
        quote = base.usual(quotes or re.findall(rb"""[(=] ?(["'])""", file.text), b"")
        statement = base.quoted_like(statement, (first - start, last - start), quote)
        if new.names and b"\n" not in statement and _BRACES.search(file.text):
            first, last = new.names.start - start, new.names.end - start
            braces = _in_braces(file, statement[first:last].strip())
            statement = statement[: first - 1] + braces + statement[last + 1 :]
        models = [each.node for each in others] or list(_ended(file.root))
        ends = (file.of(node).endswith(";") for node in models)
        has_semicolon = base.usual(ends, statement.endswith(b";"))
        return statement.removesuffix(b";") + (b";" if has_semicolon else b"")


_BRACES = re.compile(rb"(?m)^(?:import|export|const)[\w ,]*\{( ?)\w.*\} *(?:from|= *require)")


def _in_braces(file: Parsed, names: bytes) -> bytes:
    padding = base.usual(_BRACES.findall(file.text), b" ")
    return b"{%b%b%b}" % (padding, names, padding)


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


def _statement(
    file: Parsed, node: Node, module: base.Span, names: Sequence[ImportedName]
) -> ImportStatement:
    return ImportStatement(
        file.between(*module),
        module,
        tuple(names),
        *file.span(node),
        is_top_level=base.is_outermost(node),
        is_export=node.type == "export_statement",
    )


def _module_statement(file: Parsed, node: Node) -> Iterator[Written]:
    assigned = child(node, "import_require_clause")
    if (source := (assigned or node).child_by_field_name("source")) is None:
        return
    span, is_type = base.inside_quotes(source), child(node, "type") is not None
    clause = child(node, "import_clause")
    items = parts(clause or assigned)[: 1 if assigned else None]
    if exported := child(node, "export_clause", "namespace_export", "*"):
        items = [exported]
    names: list[ImportedName] = []
    listed: NameList | None = None
    for item in items:
        if item.type in ("named_imports", "export_clause"):
            listed = base.bracketed_list(item)
            names += (_specified(file, each, is_type) for each in parts(item))
        elif item.type == "identifier":
            name = "" if assigned else DEFAULT
            names.append(ImportedName(name, file.of(item), *item.byte_range, is_type))
        else:
            local = file.of(item.children[-1]) if item.children else ""
            names.append(ImportedName(EVERYTHING, local, *item.byte_range, is_type))
    if not items:
        yield Written(_statement(file, node, span, [ImportedName("", "", *span)]), node, _EFFECT)
        return
    form = node.children[0].type + (" type" if is_type else "")
    yield Written(_statement(file, node, span, names), node, form, listed, (base.bare_list(items),))


def _specified(file: Parsed, item: Node, is_type: bool) -> ImportedName:
    name = file.of(item.child_by_field_name("name")).strip("\"'")
    local = file.of(item.child_by_field_name("alias")) or name
    return ImportedName(name, local, *item.byte_range, is_type or child(item, "type") is not None)


def _required_by(file: Parsed, call: Node | None) -> base.Span | None:
    if call is None or call.type != "call_expression" or file.of(call.children[0]) != _REQUIRE:
        return None
    arguments = parts(call.child_by_field_name("arguments"))
    return base.inside_quotes(arguments[0]) if [a.type for a in arguments] == ["string"] else None


def _required(file: Parsed, node: Node) -> Iterator[Written]:
    if node.parent is None or node.parent.type in ("export_statement", "for_statement"):
        return
    for declarator in (declarators := parts(node)):
        target, value = (declarator.child_by_field_name(field) for field in ("name", "value"))
        member = ""
        if value is not None and value.type == "member_expression":
            value, member = value.children[0], file.of(value.child_by_field_name("property"))
        if target is None or (span := _required_by(file, value)) is None:
            continue
        listed = None
        if target.type == "identifier":
            names = [ImportedName(member, file.of(target), *target.byte_range)]
        elif target.type == "object_pattern" and not member:
            listed = base.bracketed_list(target)
            names = [_unpacked(file, item) for item in parts(target)]
        else:
            continue
        form = _REQUIRE if not member else f"{_REQUIRE} a member"
        outer = (base.bare_list(declarators),)
        yield Written(_statement(file, node, span, names), node, form, listed, outer)


def _unpacked(file: Parsed, item: Node) -> ImportedName:
    if item.type == "rest_pattern":
        return ImportedName(EVERYTHING, file.of(item.children[-1]), *item.byte_range)
    key = item.child_by_field_name("key") or item.child_by_field_name("left") or item
    value = item.child_by_field_name("value") or key
    local = file.of(value) if "identifier" in value.type else ""
    return ImportedName(file.of(key), local, *item.byte_range)


SYNTAX = ScriptImports()
