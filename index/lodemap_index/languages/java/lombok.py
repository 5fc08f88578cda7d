"""Declare the members that Lombok generates: accessors, constructors and builders.

Each lies at the name that it is made from (`resolve/generated.py`), or else at its annotation.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from lodemap_index.languages.java import types
from lodemap_index.lowering.typed import TypedWalker
from lodemap_index.lowering.walker import parts
from lodemap_index.model.declarations import CONSTRUCT, Binding, Flag, Kind, Scope
from lodemap_index.model.exprs import (
    CALLABLE,
    NONE,
    TYPE,
    VALUE,
    Declared,
    Member,
    Name,
    Self,
    Typed,
)

Span = tuple[int, int]

_FLAG = re.compile(r"is(?=[^\Wa-z_\d])")
_PLURALS = (
    (r"(?<=[^aeiou])ies$", "y"),
    (r"(?:(?<=ss|sh|ch)|(?<=x)|(?<=[sS]tatus)|(?<=[aA]lias))es$", ""),
    (r"(?<=[cC]hild)ren$|s$", ""),
)


class _Mark(NamedTuple):
    """An annotation, with its arguments as they are written, less their quotes."""

    span: Span
    given: dict[str, str]


class _Variable(NamedTuple):
    """A field, a record's component, or a parameter."""

    binding: Binding
    shape: str
    marks: dict[str, _Mark]
    is_set: bool
    """Whether it has an initializer."""

    @property
    def span(self) -> Span:
        return self.binding.at, self.binding.end


def generate(w: TypedWalker, node: Node, owner: int) -> None:
    """Inside a class, once its own members are declared."""
    if b"lombok" in w.data:
        _Class(w, node, owner).generate()


def _marks(w: TypedWalker, node: Node) -> dict[str, _Mark]:
    """Its annotations by name, and its keywords."""
    found = {}
    for each in node.children[0].children if node.children[0].type == "modifiers" else ():
        name, given = each.child_by_field_name("name") or each, {}
        for argument in parts(each.child_by_field_name("arguments")):
            key, value = "value", argument
            if argument.type == "element_value_pair":
                key, value = w.text(argument.children[0]), argument.children[-1]
            given[key] = w.text(value).strip('"')
        word = w.text(name).removeprefix("lombok.").removeprefix("experimental.")
        alias = w.find(word)
        if alias == NONE or _is_lomboks(w, alias):
            found[word] = _Mark(name.byte_range, given)
    return found


def _is_lomboks(w: TypedWalker, number: int) -> bool:
    """Spring has a `@Value` too."""
    binding = w.bindings[number]
    line = w.data[w.data.rfind(b"import", 0, binding.at) : binding.at]
    return binding.kind == "alias" and b"lombok." in line


def _titled(prefix: str, name: str) -> str:
    return prefix + name[:1].upper() + name[1:] if prefix else name


def _singular(name: str) -> str:
    return next((re.sub(end, to, name) for end, to in _PLURALS if re.search(end, name)), name)


class _Class:
    def __init__(self, w: TypedWalker, node: Node, owner: int) -> None:
        self._w, self._owner, self._marks = w, owner, _marks(w, node)
        body = parts(node.child_by_field_name("body"))
        # An enum's members follow its constants.
        inner = [m for each in body if each.type == "enum_body_declarations" for m in parts(each)]
        self._members = [*parts(node.child_by_field_name("parameters")), *body, *inner]
        self._declared = {
            w.bindings[number].at: number
            for numbers in w.scopes[w.members_of(owner)].names.values()
            for number in numbers
        }
        fields = [m for m in self._members if m.type in ("field_declaration", "formal_parameter")]
        self._fields = list(self._variables(fields, self._declared))

    def generate(self) -> None:
        w, marks = self._w, self._marks
        for field in self._fields:
            self._accessors(field)
        own = [field for field in self._fields if "static" not in field.marks]
        free = [field for field in own if not self._is_fixed(field)]
        self._constructors(free)
        if mark := marks.get("Builder") or marks.get("SuperBuilder"):
            self._builder(mark, free, w.typed(w.add(Declared(self._owner))))
        for member in self._members:
            is_function = member.type in ("constructor_declaration", "method_declaration")
            if is_function and (mark := _marks(w, member).get("Builder")):
                self._builder_of_call(mark, member)
        if mark := marks.get("FieldNameConstants"):
            names = self._nested(mark.given.get("innerTypeName", "Fields"), mark.span)
            for field in own:
                constant = self._bind(names, field.binding.name, "field", field.span)
                w.bindings[constant].type, w.bindings[constant].space = w.builtin("String"), VALUE

    def _variables(self, nodes: Sequence[Node], declared: dict[int, int]) -> Iterator[_Variable]:
        w = self._w
        for node in nodes:
            shape, marks = types.shape(w, node.child_by_field_name("type")), _marks(w, node)
            for each in node.children_by_field_name("declarator") or [node]:
                name, value = each.child_by_field_name("name"), each.child_by_field_name("value")
                if name is not None and name.start_byte in declared:
                    binding = w.bindings[declared[name.start_byte]]
                    yield _Variable(binding, shape, marks, value is not None)

    def _is_final(self, field: _Variable) -> bool:
        is_value = "Value" in self._marks and "NonFinal" not in field.marks
        return is_value or "final" in field.marks

    def _is_fixed(self, field: _Variable) -> bool:
        return field.is_set and self._is_final(field) and "Builder.Default" not in field.marks

    def _wants(self, field: _Variable, *annotations: str) -> bool:
        """The field's own annotation counts before its class's."""
        outer = {} if "static" in field.marks else self._marks
        found = [marks[a] for marks in (field.marks, outer) for a in annotations[:1] if a in marks]
        found += [outer[name] for name in annotations[1:] if name in outer]
        return bool(found) and not found[0].given.get("value", "").endswith("NONE")

    def _style(self, field: _Variable) -> dict[str, str]:
        marks = [each["Accessors"] for each in (self._marks, field.marks) if "Accessors" in each]
        return {key: value for mark in marks for key, value in mark.given.items()}

    def _property(self, field: _Variable) -> str:
        """Its name without the prefix that `@Accessors` may give."""
        name = field.binding.name
        for prefix in re.findall(r"[\w$]+", self._style(field).get("prefix", "")):
            rest = name.removeprefix(prefix)
            if rest != name and not (prefix[-1].isalpha() and rest[:1].islower()):
                return rest[:1].lower() + rest[1:]
        return name

    def _accessors(self, field: _Variable) -> None:
        name, this = self._property(field), self._w.frame.this
        is_flag = field.shape == "boolean"
        stem = name[2:] if is_flag and _FLAG.match(name) else name
        getter, setter = _titled("is" if is_flag else "get", stem), _titled("set", stem)
        if self._style(field).get("fluent") == "true":
            getter = setter = name
        if self._wants(field, "Getter", "Data", "Value"):
            self._method(self._owner, getter, field.span, (), field.binding.type)
        if self._wants(field, "Setter", "Data") and not self._is_final(field):
            # `lombok.config` can make it chain, and where it does not, no code uses its result.
            self._method(self._owner, setter, field.span, [field], this)
        if self._wants(field, "With") and not self._is_fixed(field):
            self._method(self._owner, _titled("with", stem), field.span, [field], this)

    def _constructors(self, free: list[_Variable]) -> None:
        """They matter only beside one that is written out, which would be taken for them."""
        w = self._w
        has_own = CONSTRUCT in w.scopes[w.members_of(self._owner)].names
        needed = [f for f in free if not f.is_set and (self._is_final(f) or "NonNull" in f.marks)]
        for annotation, fields in (
            ("NoArgsConstructor", []),
            ("AllArgsConstructor", free),
            ("RequiredArgsConstructor", needed),
            ("Data", needed),
            ("Value", free),
        ):
            if (mark := self._marks.get(annotation)) is None:
                continue
            if name := mark.given.get("staticName") or mark.given.get("staticConstructor"):
                self._method(self._owner, name, mark.span, fields, w.frame.this, Flag.STATIC)
            elif has_own and annotation.endswith("Constructor"):
                self._method(self._owner, CONSTRUCT, mark.span, fields, NONE)

    def _builder_of_call(self, mark: _Mark, node: Node) -> None:
        w, name = self._w, node.child_by_field_name("name") or node
        if name.start_byte in self._declared:
            function = w.bindings[self._declared[name.start_byte]]
            declared = {w.bindings[number].at: number for number in function.params}
            taken = self._variables(parts(node.child_by_field_name("parameters")), declared)
            made = w.frame.this if function.name == CONSTRUCT else function.type
            self._builder(mark, list(taken), made)

    def _builder(self, mark: _Mark, variables: list[_Variable], made: int) -> None:
        w, given, outer = self._w, mark.given, self._w.bindings[self._owner]
        name = given.get("builderClassName")
        span = mark.span if name else (outer.at, outer.end)
        builder = self._nested(name or f"{outer.name}Builder", span)
        if "SuperBuilder" in self._marks:
            w.bindings[builder].bases += tuple(self._builders_of(outer.bases[:1]))
        this, fresh = w.add(Self(builder)), w.typed(w.add(Declared(builder)))
        start = given.get("builderMethodName", "builder")
        self._method(self._owner, start, mark.span, (), fresh, Flag.STATIC)
        if given.get("toBuilder") == "true":
            self._method(self._owner, "toBuilder", mark.span, (), fresh)
        self._method(builder, given.get("buildMethodName", "build"), mark.span, (), made)
        prefix = given.get("setterPrefix", "")
        for each in variables:
            name = self._property(each)
            self._method(builder, _titled(prefix, name), each.span, [each], this)
            if singular := each.marks.get("Singular"):
                one = _titled(prefix, singular.given.get("value") or _singular(name))
                self._method(builder, one, each.span, self._entry(each), this)
                self._method(builder, _titled("clear", name), each.span, (), this)

    def _builders_of(self, bases: Sequence[int]) -> Iterator[int]:
        w = self._w
        for base in [w.exprs[number] for number in bases if number != NONE]:
            if isinstance(base, Typed) and isinstance(head := w.exprs[base.name], Name | Member):
                yield w.typed(w.add(Member(base.name, f"{head.name}Builder", TYPE)))

    def _entry(self, collection: _Variable) -> list[_Variable]:
        """An element, or a key and a value."""
        written = self._w.exprs[collection.binding.type]
        held = written.args if isinstance(written, Typed) and written.args else (NONE,)
        bindings = [Binding("", "parameter", NONE, 0, 0, type=each) for each in held]
        return [_Variable(binding, "", {}, False) for binding in bindings]

    def _nested(self, name: str, span: Span) -> int:
        """A class of that name which is written out is completed."""
        w = self._w
        written = w.scopes[w.members_of(self._owner)].names.get(name, ())
        for number in written:
            if w.bindings[number].space == TYPE:
                return number
        number = self._bind(self._owner, name, "class", span)
        w.bindings[number].space = TYPE
        return number

    def _bind(self, owner: int, name: str, kind: Kind, span: Span, flags: int = 0) -> int:
        scope = self._w.members_of(owner)
        return self._w.bind(Binding(name, kind, scope, *span, flags=flags | Flag.GENERATED))

    def _method(
        self,
        owner: int,
        name: str,
        span: Span,
        taken: Sequence[_Variable],
        result: int,
        flags: int = 0,
    ) -> None:
        """Lombok gives way to a method that has the name and as many parameters."""
        w, shape = self._w, tuple([each.shape for each in taken])
        rivals = [w.bindings[n] for n in w.scopes[w.members_of(owner)].names.get(name, ())]
        if any(
            other.shape == shape if name == CONSTRUCT else len(other.params) == len(taken)
            for other in rivals
            if other.space & CALLABLE
        ):
            return
        number = self._bind(owner, name, "method", span, flags | Flag.OVERLOAD)
        scope = w.open_scope(Scope("function", w.scope, {}, number))
        params = [Binding("", "parameter", scope, 0, 0, type=each.binding.type) for each in taken]
        method = w.bindings[number]
        method.params, method.shape = tuple(map(w.bind, params)), shape
        method.type, method.value, method.space = result, w.null, CALLABLE
