"""Ruby's constants: where they are declared, and how they are looked up.

Each class and module is also a package, named by its path, in which all files that open it
declare their constants.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from tree_sitter import Node

from lodemap_index.languages.spec import PACKAGE
from lodemap_index.lowering.flow import FlowWalker
from lodemap_index.model.declarations import MODULE_SCOPE, Flag, Kind, Scope
from lodemap_index.model.exprs import NONE, Either, Member, Module, Name, Project, Self
from lodemap_index.model.facts import Role


@dataclass(frozen=True)
class Nesting:
    """What the code at hand is inside."""

    nesting: tuple[str, ...] = ("",)
    """The paths of the classes and modules around, the innermost last."""
    module: int = NONE
    """The binding of the innermost."""
    on_class: bool = False
    """Whether `self` is the class, and not an instance."""
    defines_statics: bool = False
    method: str = ""
    in_examples: bool = False


class RubyWalker(FlowWalker):
    def __init__(self, data: bytes, handlers: Mapping[str, Callable[[Any, Node], int]]) -> None:
        super().__init__(data, handlers)
        self.place = Nesting()
        self.main = NONE
        """The class of the top level's `self`."""
        self._views: dict[tuple[tuple[str, ...], int], int] = {}
        everywhere = self.open_scope(Scope("block", NONE, {}, stars=(self.package(""),)))
        self.own_top = self.open_scope(Scope("block", NONE, {}))
        """The methods of this file's top level."""
        self.any_top = self.open_scope(Scope("block", everywhere, self.scopes[self.own_top].names))
        """Those, and then any other file's."""

    @contextmanager
    def at(self, **changes: Any) -> Iterator[None]:
        outer, self.place = self.place, replace(self.place, **changes)
        try:
            yield
        finally:
            self.place = outer

    def receiver(self) -> int:
        this = self.frame.this
        return self.add(Project(this, "class")) if self.place.on_class else this

    def package(self, path: str) -> int:
        return self.add(Module(PACKAGE + path))

    def home(self, path: str) -> int:
        if path not in self.shared:
            self.shared[path] = self.open_scope(Scope("module", NONE, {}))
        return self.shared[path]

    def view(self, paths: tuple[str, ...], module: int = NONE) -> int:
        """A scope that sees into some packages, and before the first into a class's ancestors."""
        if (paths, module) not in self._views:
            stars = [self.package(path) for path in paths]
            if module != NONE:
                stars.insert(1, self.add(Project(self.add(Self(module)), "class")))
            scope = Scope("block", MODULE_SCOPE, {}, stars=tuple(stars))
            self._views[paths, module] = self.open_scope(scope)
        return self._views[paths, module]

    def core(self, name: str) -> int:
        """An instance of a core class, which the workspace may reopen."""
        if name not in self._builtins:
            self._builtins[name] = self.typed(self.add(Name(name, self.view(("",)), 0)))
        return self._builtins[name]


def _join(outer: str, inner: str) -> str:
    return f"{outer}.{inner}".strip(".")


def _qualifier(w: RubyWalker, node: Node) -> tuple[str, ...]:
    """The paths that `A::B` in `A::B::C` may stand for, the likeliest last."""
    written = w.text(node).rpartition("::")[0]
    path = written.replace("::", ".")
    if not written or written.startswith("::"):
        return (path.strip("."),)
    return tuple([_join(outer, path) for outer in w.place.nesting])


def constant(w: RubyWalker, node: Node, role: int = Role.READ) -> int:
    if node.type != "scope_resolution":
        view = w.view(w.place.nesting, w.place.module)
        return w.use(w.text(node), node, Name(w.text(node), view, node.start_byte), role)
    name, scope = node.children[-1], node.child_by_field_name("scope")
    text = w.text(name)
    if scope is not None and scope.type not in ("constant", "scope_resolution"):
        return w.member(w.visit(scope), name, role)
    # An autoloader makes modules that no file declares, so the path is tried as it is written.
    by_path = Name(text, w.view(_qualifier(w, node)), node.start_byte)
    if scope is None:
        return w.use(text, name, by_path, role)
    first = w.add(by_path)
    return w.use(text, name, Either(first, first, w.add(Member(w.visit(scope), text))), role)


def declare(w: RubyWalker, node: Node, kind: Kind) -> tuple[int, str]:
    """Declares a constant, and returns its binding and its path."""
    name, outer, scope = node, w.place.nesting[-1], NONE
    if node.type == "scope_resolution":
        name = node.children[-1]
        w.field(node, "scope")
        outer = _holder(w, node)
    elif w.place.module != NONE:
        scope = w.members_of(w.place.module)
    text, home = w.text(name), w.home(outer)
    flags = Flag.STATIC | Flag.PRIVATE | (Flag.PART if kind == "class" else 0)
    index = w.declare(name, kind, home if scope == NONE else scope, NONE, flags)
    if scope != NONE:
        w.scopes[home].names.setdefault(text, []).append(index)
    if kind == "class":
        w.bindings[index].twins = w.add(Member(w.package(outer), text))
    return index, _join(outer, text)


def _holder(w: RubyWalker, node: Node) -> str:
    """The path of `A` in `class A::B`: the nearest that this file opens, else the innermost."""
    if w.text(node).startswith("self::"):
        return w.place.nesting[-1]
    paths, first = _qualifier(w, node), w.text(node).partition("::")[0]
    for outer, path in zip(reversed(w.place.nesting), reversed(paths), strict=False):
        if outer in w.shared and first in w.scopes[w.shared[outer]].names:
            return path
    return paths[-1]
