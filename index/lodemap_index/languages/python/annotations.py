"""Lower Python annotations, including the quoted ones."""

import re

from tree_sitter import Node

from lodemap_index.languages.python.state import PythonWalker
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.declarations import Binding, Scope
from lodemap_index.model.exprs import (
    NONE,
    Builtin,
    Constant,
    Declared,
    Items,
    Member,
    Name,
    Project,
    Self,
    Typed,
)
from lodemap_index.model.facts import Role

_TRANSPARENT = frozenset(
    {"Optional", "Union", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly", "InitVar"}
)
TYPING_FORMS = (
    _TRANSPARENT
    | {"Annotated", "Callable", "Type", "Tuple", "List", "Dict", "Set", "Iterable", "Iterator"}
    | {"Mapping", "Sequence", "Awaitable", "type", "tuple", "list", "dict", "set", "Literal"}
)
_SHORT_LITERAL = re.compile(r"""True|False|(["'])[\w+-]{1,12}\1""")
_TOKEN = re.compile(rb"""[\w\x80-\xff]+|'[^']*'|"[^"]*"|\.\.\.|\S""")
_WELL_FORMED = re.compile(rb"""(?!.*[\w\]]\s+\w)[\w\x80-\xff\s.,|\[\]'"()*-]+""", re.DOTALL)


def annotation(w: PythonWalker, node: Node | None) -> int:
    """The values that an annotation describes."""
    if node is None:
        return NONE
    match node.type:
        case "type" | "parenthesized_expression" | "splat_type" | "list_splat":
            return annotation(w, first_part(node))
        case "none":
            return w.null
        case "identifier" | "attribute" | "member_type":
            return _applied(w, _reference(w, node), head_name(w, node), [])
        case "union_type" | "binary_operator":
            return w.union([annotation(w, part) for part in parts(node)])
        case "generic_type" | "subscript":
            head, *arguments = parts(node)
            if node.type == "generic_type":
                arguments = parts(arguments[0]) if arguments else []
            return _subscripted(w, head, arguments)
        case "list":
            return w.add(Items(tuple([annotation(w, part) for part in parts(node)])))
        case "string":
            content = [child for child in node.named_children if child.type != "string_start"]
            if len(content) == 2 and content[0].type == "string_content":
                return _Quoted(w, content[0]).read()
    return w.add(Typed(w.visit(node)))


def head_name(w: PythonWalker, node: Node) -> str:
    """The last name of `a.b.c`."""
    if node.type in ("attribute", "member_type"):
        node = node.children[-1]
    return w.text(node) if node.type == "identifier" else ""


def _reference(w: PythonWalker, node: Node) -> int:
    if node.type == "type":
        return _reference(w, node.children[0])
    if node.type == "member_type":
        return w.member(_reference(w, node.children[0]), node.children[-1])
    return w.visit(node)


def _subscripted(w: PythonWalker, head: Node, arguments: list[Node]) -> int:
    name, reference = head_name(w, head), _reference(w, head)
    types = 0 if name == "Literal" else 1 if name == "Annotated" else len(arguments)
    values = []
    for value in arguments[types:]:
        values.append(w.visit(value))
    if name == "Literal":
        return w.union(
            [_literal(w, *each) for each in zip(arguments, values, strict=True)] or [NONE]
        )
    args = [
        None if w.text(argument) == "..." else annotation(w, argument)
        for argument in arguments[:types]
    ]
    return _applied(w, reference, name, args)


def _literal(w: PythonWalker, node: Node, value: int) -> int:
    """One option of a `Literal`, which may be another such type."""
    inner = first_part(node) if node.type == "type" else node
    if inner is not None and inner.type in ("identifier", "generic_type", "subscript"):
        return w.again(annotation, inner)
    return constant(w, inner, value)


def constant(w: PythonWalker, node: Node | None, value: int) -> int:
    """A short literal as itself, since overloads go by such: `"rb"`, `True`."""
    if node is None or not _SHORT_LITERAL.fullmatch(text := w.text(node)):
        return value
    return w.add(Constant(text if node.type != "string" else f'"{text[1:-1]}"'))


def _applied(w: PythonWalker, reference: int, name: str, given: list[int | None]) -> int:
    """Apply a type to its arguments, among which None stands for `...`."""
    args = tuple(NONE if arg is None else arg for arg in given)
    if name == "Self" and w.owner != NONE:
        return w.add(Self(w.owner))
    if name == "Literal":
        return w.builtin("str")
    if args and (name in _TRANSPARENT or name == "Annotated"):
        return w.union(args)
    if args and name in ("Type", "type"):
        return w.add(Project(args[0], "class"))
    if args and name in ("Tuple", "tuple"):
        return w.add(Builtin("tuple", args[:1]) if None in given else Items(args))
    if len(args) == 2 and name == "Callable":
        return _callable(w, *args)
    return w.add(Typed(reference, args))


def _callable(w: PythonWalker, parameters: int, result: int) -> int:
    function = w.bind(Binding("", "function", w.scope, 0, 0, type=result))
    listed = w.exprs[parameters] if parameters != NONE else None
    if isinstance(listed, Items):
        scope = w.open_scope(Scope("function", w.scope, {}, function))
        w.bindings[function].params = tuple(
            w.bind(Binding("", "parameter", scope, 0, 0, type=item)) for item in listed.items
        )
    return w.add(Declared(function))


class _Quoted:
    """Reads a forward reference, which the grammar leaves as one string."""

    def __init__(self, w: PythonWalker, content: Node) -> None:
        self._w = w
        span = content.byte_range
        tokens = _TOKEN.finditer(w.data, *span) if _WELL_FORMED.fullmatch(w.data, *span) else ()
        self._tokens = list(tokens)[::-1]

    def read(self) -> int:
        options = [self._primary()]
        while self._take(b"|"):
            options.append(self._primary())
        return self._w.union(options)

    def _primary(self) -> int:
        w = self._w
        if self._take(b"["):
            return w.add(Items(tuple(NONE if arg is None else arg for arg in self._arguments())))
        if self._take(b"None"):
            return w.null
        reference, name = NONE, ""
        while self._tokens and (not name or self._take(b".")) and self._tokens:
            token = self._tokens.pop()
            name = token[0].decode(errors="replace")
            if not name.isidentifier():
                return NONE
            first = reference == NONE
            reference = w.add(
                Name(name, w.scope, token.start()) if first else Member(reference, name)
            )
            w.sites[name] += (*token.span(), reference, Role.READ)
        return _applied(w, reference, name, self._arguments() if self._take(b"[") else [])

    def _arguments(self) -> list[int | None]:
        found: list[int | None] = []
        while self._tokens and not self._take(b"]"):
            if not self._take(b","):
                found.append(None if self._take(b"...") else self.read())
        return found

    def _take(self, token: bytes) -> bool:
        if self._tokens and self._tokens[-1][0] == token:
            self._tokens.pop()
            return True
        return False
