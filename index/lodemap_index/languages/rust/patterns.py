"""Lower Rust's patterns."""

from tree_sitter import Node

from lodemap_index.languages.rust import paths
from lodemap_index.languages.rust.state import RustWalker
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.exprs import NONE, OTHER, TYPE, VALUE, Either, Member, Project
from lodemap_index.model.facts import Role

_TRANSPARENT = ("ref_pattern", "mut_pattern", "reference_pattern", "or_pattern", "captured_pattern")


def bind(w: RustWalker, pattern: Node | None, value: int, after: int = 0) -> None:
    """Declare a pattern's variables, visible from `after`, as parts of a value."""
    if pattern is not None:
        _Pattern(w, after).lower(pattern, value)


def parameter(w: RustWalker, pattern: Node | None, declared: int, expected: int) -> None:
    is_name = pattern is not None and pattern.type == "identifier"
    binding = w.bindings[w.lambda_parameter(pattern if is_name else None, declared, expected)]
    if not is_name:
        bind(w, pattern, binding.value if declared == NONE else declared)


class _Pattern:
    def __init__(self, w: RustWalker, after: int) -> None:
        self._w, self._after = w, after
        self._bound: dict[str, int] = {}

    def lower(self, node: Node, value: int) -> None:
        w, children = self._w, parts(node)
        if node.type == "identifier" and not w.text(node)[:1].isupper():
            self._variable(node, value)
        elif node.type in _TRANSPARENT:
            for child in children:
                self.lower(child, value)
        elif node.type == "tuple_pattern" and len(children) == 1 and not has_token(node, ","):
            self.lower(children[0], value)
        elif node.type == "tuple_pattern":
            self._each(
                _items(node),
                [w.add(Project(value, "position", n)) for n in range(node.child_count)],
            )
        elif node.type == "slice_pattern":
            for child in children:
                self.lower(
                    child,
                    value if w.text(child).endswith("..") else w.add(Project(value, "element")),
                )
        elif node.type == "tuple_struct_pattern":
            self._each(_items(node), self._payload(node.children[0], value, node.child_count))
        elif node.type == "struct_pattern":
            self._struct(children, value)
        else:
            w.visit(node)

    def _each(self, items: list[Node], values: list[int]) -> None:
        exact = True
        for item, value in zip(items, values, strict=False):
            exact = exact and item.type != "remaining_field_pattern"
            self.lower(item, value if exact else NONE)

    def _payload(self, variant: Node, subject: int, count: int) -> list[int]:
        """What a variant holds: by the subject if it is known, since that has type arguments."""
        w, text = self._w, self._w.text(variant)
        constructor = paths.path(w, variant, VALUE)
        if text in ("Some", "Ok"):
            return [w.add(Project(subject, "entered"))]
        if text == "Err":
            return [w.invoke(subject, "__error")]
        name, values = w.text(paths.last_name(variant)), []
        for position in range(count // 2):
            held = w.add(Member(subject, f"{name}.{position}"))
            field = w.add(Member(subject, str(position)))
            declared = w.add(Project(constructor, "parameter", position))
            values.append(w.add(Either(held, held, w.add(Either(field, field, declared)))))
        return values

    def _struct(self, children: list[Node], subject: int) -> None:
        w = self._w
        instance = w.typed(paths.path(w, children[0], TYPE))
        for field in children[1:]:
            if (name := field.child_by_field_name("name")) is not None:
                value, inner = (
                    w.member(instance, name, space=OTHER),
                    field.child_by_field_name("pattern"),
                )
                held = w.add(
                    Member(subject, f"{w.text(paths.last_name(children[0]))}.{w.text(name)}")
                )
                own = w.add(Member(subject, w.text(name), OTHER))
                value = w.add(Either(held, held, w.add(Either(own, own, value))))
                if inner is None:
                    self._variable(name, value)
                else:
                    self.lower(inner, value)

    def _variable(self, name: Node, value: int) -> None:
        """The alternatives of a pattern declare each variable once between them."""
        w, text = self._w, self._w.text(name)
        if text in self._bound:
            w.sites[text] += (*name.byte_range, self._bound[text], Role.DECLARE)
        else:
            self._bound[text] = w.local(name, value, after=self._after)


def _items(node: Node) -> list[Node]:
    """The patterns between the parentheses; `_` is no named node."""
    inside = node.children[1 + (node.type == "tuple_struct_pattern") : -1]
    return [child for child in inside if child.type != "," and not child.is_extra]
