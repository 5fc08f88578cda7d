"""Lower the expressions, tags and local names in the template of a component."""

import re
from collections.abc import Iterable

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser, Range

from lodemap_index.languages.typescript import assignments, camel_case, hyphenated, pascal_case
from lodemap_index.languages.typescript.markup import VOID, Attribute, Code, Span, Tag
from lodemap_index.languages.typescript.patterns import destructure
from lodemap_index.languages.typescript.state import ScriptWalker
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.declarations import MODULE_SCOPE, Scope
from lodemap_index.model.exprs import NONE, VALUE, Member, Module, Name, Project
from lodemap_index.model.facts import Role

_TSX = Language(tree_sitter_typescript.language_tsx())
_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
_VUE_LOOP = re.compile(rb"\s*\(?(.*?)\)?\s(?:in|of)\s(.*)", re.DOTALL)
_VUE_DIRECTIVE = re.compile(r"(v-[\w-]+|[:@#.]):?(\[[^\]]*\]|[^.]*)")
_BLOCK = re.compile(rb"\s*(?:([#:/@][a-z]+)(?:\s+if\b)?|\.\.\.)?")
_EACH = re.compile(rb"(.*)\sas\s(.*?)(?:\s\((.*)\))?\s*", re.DOTALL)
_AWAIT = re.compile(rb"(.*)\s(?:then|catch)\b(.*)", re.DOTALL)
_SNIPPET = re.compile(rb"\s*([\w$]+)[^(]*\((.*)\)\s*", re.DOTALL)
_SVELTE_FUNCTIONS = ("use", "transition", "in", "out", "animate")
_SVELTE_SHORTHANDS = ("bind", "class", "style")
_UNIMPORTED = "#component"
"""A specifier that leads nowhere, though it may stand for one of our files."""


class Template:
    """Each expression is parsed alone, so that a broken one costs no other."""

    def __init__(self, w: ScriptWalker, dialect: str, registered: int) -> None:
        self._w, self._dialect = w, dialect
        self._registered = registered
        """The object in which a Vue component lists those that it uses."""
        self._text = bytearray(_COMMENT.sub(lambda found: b" " * len(found[0]), w.data))
        self._parser = Parser(_TSX)
        self._open: list[tuple[str, int]] = []
        """The elements and blocks around here, each with the scope outside it."""

    def lower(self, pieces: Iterable[Tag | Code]) -> None:
        for piece in pieces:
            try:
                if isinstance(piece, Tag):
                    self._tag(piece)
                elif self._dialect == "svelte":
                    self._block(piece.span)
                else:
                    self._value(piece.span)
            except RecursionError:
                self._w.problem = self._w.problem or "nested too deeply in the template"

    def _parse(self, span: Span, brackets: bytes = b"()", after: bytes = b"") -> Node:
        """Parse a stretch as if the bytes around it were brackets."""
        start, end = span[0] - 1, min(len(self._text), span[1] + 1 + len(after))
        saved = self._text[start:end]
        self._text[start:end] = (brackets[:1] + saved[1 : span[1] - start] + brackets[1:] + after)[
            : end - start
        ]
        self._parser.included_ranges = [Range((0, start), (0, end), start, end)]
        root = self._parser.parse(self._text).root_node
        self._text[start:end] = saved
        return root

    def _value(self, span: Span, expected: int = NONE) -> int:
        root = self._parse(span)
        if root.has_error and not (statements := self._parse(span, b"{}")).has_error:
            root = statements
        only = first_part(root)
        if only is not None and only.type == "expression_statement" and not parts(root)[1:]:
            return self._w.expecting(first_part(only), expected)
        return self._w.visit(root)

    def _declare(self, span: Span, value: int = NONE) -> None:
        """Patterns with commas between them, of which the first takes the value."""
        w, function = self._w, first_part(first_part(self._parse(span, after=b"=>0")))
        for parameter in parts(function.child_by_field_name("parameters") if function else None):
            declared = w.field(parameter, "type")
            w.field(parameter, "value")
            destructure(
                w,
                parameter.child_by_field_name("pattern"),
                value if declared == NONE else declared,
                lambda name, part: assignments.local(w, name, part, w.scope),
            )
            value = NONE

    def _new_scope(self) -> None:
        self._w.scope = self._w.open_scope(Scope("block", self._w.scope, {}))

    def _close(self, name: str) -> None:
        for depth in reversed(range(len(self._open))):
            if self._open[depth][0] == name:
                self._w.scope = self._open[depth][1]
                del self._open[depth:]
                return

    def _name(self, name: str, at: int, role: int = Role.READ, length: int = 0) -> int:
        expr = self._w.add(Name(name, self._w.scope, at, VALUE))
        return self._site(name, (at, at + (length or len(name))), expr, role)

    def _site(self, name: str, span: Span, expr: int, role: int) -> int:
        self._w.sites[name] += (*span, expr, role)
        return expr

    def _path(self, path: str, at: int, role: int) -> int:
        first, *rest = path.split(".")
        value, at = self._name(first, at, Role.READ if rest else role), at + len(first) + 1
        for name in rest:
            value = self._site(name, (at, at + len(name)), self._w.add(Member(value, name)), role)
            at += len(name) + 1
        return value

    def _tag(self, tag: Tag) -> None:
        is_vue = self._dialect.startswith("vue")
        if is_vue and "." not in tag.name:
            self._vue_component(tag)
        elif tag.name[0].isupper() or "." in tag.name:
            self._path(tag.name, tag.span[0], Role.CALL)
        if not tag.closes:
            self._open.append((tag.name, self._w.scope))
            for attribute in sorted(tag.attributes, key=lambda a: a.name != "v-for"):
                (self._vue_attribute if is_vue else self._attribute)(attribute)
        if tag.closes or tag.is_empty or VOID.fullmatch(tag.name):
            self._close(tag.name)

    def _vue_component(self, tag: Tag) -> None:
        w, name = self._w, pascal_case(tag.name)
        spellings = dict.fromkeys([tag.name, camel_case(tag.name), name])
        is_plain = tag.name.islower() and "-" not in tag.name
        for spelling in spellings:
            if self._registered != NONE and spelling in w.scopes[self._registered].names:
                entry = w.bindings[w.scopes[self._registered].names[spelling][0]]
                original = getattr(w.exprs[entry.value], "name", spelling)
                self._site(original, tag.span, entry.value, Role.CALL)
                return
            if not is_plain and w.lookup(spelling) != NONE:
                self._name(spelling, tag.span[0], Role.CALL, len(tag.name))
                return
        if not is_plain:
            unknown = w.add(Module(_UNIMPORTED))
            for spelling in name, hyphenated(name):
                self._site(spelling, tag.span, unknown, Role.CALL)

    def _vue_attribute(self, attribute: Attribute) -> None:
        w, value = self._w, attribute.value
        if not (found := _VUE_DIRECTIVE.match(attribute.name)):
            named = w.data[slice(*value)].decode(errors="replace") if value else ""
            if value and attribute.name == "ref" and named in w.scopes[MODULE_SCOPE].names:
                self._name(named, value[0])
            return
        directive, argument, at = found[1], found[2], attribute.at + found.start(2)
        if w.lookup(custom := camel_case(directive)) != NONE:
            self._name(custom, attribute.at, length=len(directive))
        if argument.startswith("["):
            self._value((at + 1, at + len(argument) - 1))
        if value is None:
            if directive in (":", "v-bind") and argument:
                self._name(camel_case(argument), at, length=len(argument))
        elif directive in ("#", "v-slot"):
            self._new_scope()
            self._declare(value)
        elif directive == "v-for" and (loop := _VUE_LOOP.match(w.data, *value)):
            self._loop(loop.span(2), loop.span(1))
        else:
            self._value(value)

    def _loop(self, source: Span, names: Span) -> None:
        item = self._w.add(Project(self._value(source), "element"))
        self._new_scope()
        self._declare(names, item)

    def _attribute(self, attribute: Attribute) -> None:
        directive, colon, name = attribute.name.partition("|")[0].partition(":")
        at, is_svelte = attribute.at + len(directive) + 1, self._dialect == "svelte" and colon
        if is_svelte and directive == "let":
            self._new_scope()
            self._declare(attribute.code[0] if attribute.code else (at, at + len(name)))
            return
        is_shorthand = directive in _SVELTE_SHORTHANDS and not (attribute.value or attribute.code)
        if is_svelte and (is_shorthand or directive in _SVELTE_FUNCTIONS):
            self._path(name, at, Role.READ)
        for span in attribute.code:
            self._value(self._keyword(span)[1])

    def _keyword(self, span: Span) -> tuple[str, Span]:
        found = _BLOCK.match(self._w.data, *span)
        return ((found[1] or b"").decode(), (found.end(), span[1])) if found else ("", span)

    def _block(self, whole: Span) -> None:
        """Svelte's `{value}`, `{#block}`, `{:branch}`, `{/block}` and `{@tag}`."""
        w, (keyword, span) = self._w, self._keyword(whole)
        if keyword.startswith("/"):
            self._close(f"#{keyword[1:]}")
            return
        if keyword.startswith("#"):
            self._open.append((keyword, w.scope))
        elif keyword.startswith(":") and self._open:
            w.scope = self._open[-1][1]
        if keyword == "#each" and (each := _EACH.fullmatch(w.data, *span)):
            self._loop(each.span(1), each.span(2))
            if each[3]:
                self._value(each.span(3))
        elif keyword == "#await" and (settled := _AWAIT.fullmatch(w.data, *span)):
            awaited = w.add(Project(self._value(settled.span(1)), "awaited"))
            self._new_scope()
            self._declare(settled.span(2), awaited)
        elif keyword == "#snippet" and (snippet := _SNIPPET.fullmatch(w.data, *span)):
            index = w.declare_as(snippet[1].decode(), snippet.span(1), "variable", w.scope, NONE)
            w.show(index, "function", whole, whole)
            self._new_scope()
            self._declare(snippet.span(2))
        elif keyword in (":then", ":catch"):
            self._new_scope()
            self._declare(span)
        elif keyword == "@const":
            self._new_scope()
            declaration = self._parse((w.data.index(b"@", whole[0]) + 1, span[1]), b"  ")
            w.statements(parts(declaration))
        else:
            self._value(span)
