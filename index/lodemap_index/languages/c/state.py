"""What lowering keeps track of in the C family."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Final

from tree_sitter import Node

from lodemap_index.languages.c.includes import INCLUDED, LINKED
from lodemap_index.languages.c.preprocessor import preprocess
from lodemap_index.lowering.typed import TypedWalker
from lodemap_index.model.declarations import Scope
from lodemap_index.model.exprs import (
    ANY_SPACE,
    NONE,
    OTHER,
    TYPE,
    VALUE,
    Builtin,
    Expr,
    Member,
    Module,
    Name,
    Project,
)
from lodemap_index.model.facts import Role

TAG: Final = OTHER
"""The space of the names after `struct`, `class`, `union` and `enum`."""
POINTER: Final = "_pointer"

_WORD = re.compile(rb"(\.|->|::)?\s*(?<![\w$])([A-Za-z_]\w*)(\s*\()?")
_KEYWORDS = re.compile(
    r"if|else|for|while|do|switch|case|default|break|continue|return|goto|sizeof|defined|static"
    r"|extern|inline|const|struct|union|enum|class|typedef|void|char|short|int|long|float|double"
    r"|signed|unsigned|using|namespace|__VA_ARGS__|__attribute__"
)


class Lowering(TypedWalker):
    def __init__(
        self,
        data: bytes,
        dialect: str,
        handlers: Mapping[str, Callable[[Any, Node], int]],
        contextual: Mapping[str, Callable[[Any, Node, int], int]],
    ) -> None:
        super().__init__(data, handlers, contextual)
        self.dialect, self.source = dialect, preprocess(data, dialect)
        self.type_space = TYPE if dialect == "c" else TYPE | TAG
        self.value_space = VALUE | TYPE | (TAG if dialect == "cpp" else 0)
        self.namespace = ""
        self.path = ""
        """The namespace, with the classes around the current place."""
        self.is_internal = False
        """Whether an unnamed namespace keeps declarations from the linker."""
        self.outer = NONE
        """The scope around the outermost struct, where C puts the tags and constants inside it."""
        self.labels = NONE
        self.templates: list[tuple[int, ...]] = []
        """The parameter lists that the next declaration takes."""
        self.in_macro = False
        self.in_class_method = False
        self.announced: list[tuple[int, str]] = []
        """The prototypes, each with the key under which any file may define it."""
        self.named_records: set[int] = set()
        """Where a typedef's name is, if the struct that it defines has taken it."""
        self.places: list[tuple[int, int, int]] = []
        """Stretches of the text, each with the scope that holds for it; inner ones first."""
        self._modules: dict[str, int] = {}
        self._doubts: dict[str, int] = {}
        self._before: dict[int, int] = {}
        for start, end in sorted(self.source.hidden):
            self._before[end] = start

    def module(self, specifier: str) -> int:
        if specifier not in self._modules:
            self._modules[specifier] = self.add(Module(specifier))
        return self._modules[specifier]

    def any_function(self, name: str) -> int:
        """A name that may stand for any function so called."""
        if name not in self._doubts:
            nowhere = self.open_scope(Scope("block", NONE, {}, stars=(NONE,)))
            self._doubts[name] = self.add(Name(name, nowhere, 0, VALUE))
        return self._doubts[name]

    def share(self, key: str, index: int) -> None:
        """List a binding in another package too."""
        if key not in self.shared:
            self.shared[key] = self.open_scope(Scope("module", NONE, {}))
        self.list_in(self.shared[key], index)

    def list_in(self, scope: int, index: int) -> None:
        if scope != self.bindings[index].scope:
            self.scopes[scope].names.setdefault(self.bindings[index].name, []).append(index)

    def visible(self, name: str) -> int:
        """What the included files declare under a name in the current namespace."""
        return self.add(Member(self.module(INCLUDED + self.namespace), name))

    def linked(self, key: str, name: str) -> int:
        return self.add(Member(self.module(LINKED + key), name))

    @property
    def home(self) -> int:
        return self.scope if self.frame.function != NONE else self.frame.home

    def pointer(self, target: int) -> int:
        return self.add(Builtin(POINTER, (target,)))

    def pointee(self, pointer: int) -> int:
        expr = self.exprs[pointer]
        if pointer != NONE and isinstance(expr, Builtin) and expr.name == POINTER:
            return expr.args[0]
        return NONE if pointer == NONE else self.add(Project(pointer, "pointee"))

    def extent_start(self, node: Node) -> int:
        """With the template's head, and with the hidden macros on the same line."""
        start = node.start_byte
        while (parent := node.parent) is not None and parent.type == "template_declaration":
            node, start = parent, parent.start_byte
        while True:
            end = start
            while end not in self._before and self.data[end - 1 : end] in (b" ", b"\t"):
                end -= 1
            if end not in self._before or self._before[end] >= start:
                return start
            start = self._before[end]

    def signature_start(self, node: Node) -> int:
        parent = node.parent
        is_template = parent is not None and parent.type == "template_declaration"
        return parent.start_byte if parent and is_template else node.start_byte

    def site(self, name: str, span: tuple[int, int], expr: Expr, role: int = Role.READ) -> int:
        index = self.add(expr)
        self.sites[name] += (*span, index, role)
        return index

    def mention(self, start: int, end: int, code: bytearray | None = None) -> int:
        """Record the names in code that has no syntax tree, and return the last."""
        previous = NONE
        for match in _WORD.finditer(code or self.source.code, start, end):
            name = match[2].decode()
            if _KEYWORDS.fullmatch(name):
                continue
            if match[1]:
                expr: Expr = Member(previous if match[1] == b"::" else NONE, name)
            else:
                expr = Name(name, self.scope, match.start(2), ANY_SPACE)
            previous = self.site(name, match.span(2), expr, Role.CALL if match[3] else Role.READ)
        return previous

    def mention_masked(self, listed: Node | None) -> bool:
        """Record the names between brackets that a mask has emptied, if there are any."""
        if listed is None or listed.named_child_count or self.in_macro:
            return False
        return self.mention(*listed.byte_range, self.source.parsed) != NONE
