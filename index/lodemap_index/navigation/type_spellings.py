"""Spell the resolver's values as a language does, and say what of its types they leave out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.exprs import NONE, Declared
from lodemap_index.resolve.generics import parameters
from lodemap_index.resolve.resolver import Resolver
from lodemap_index.resolve.values import (
    Const,
    Decl,
    Instance,
    Meta,
    Origin,
    Value,
    Values,
    Variable,
)

_DEEPEST = 4
_NEARBY = 3
_UNKNOWN = "…"


@dataclass(frozen=True, kw_only=True)
class Spelling:
    place: Literal["colon", "after", "before", "nowhere"] = "colon"
    """Where a declaration has its type: after a colon, right after the name, or before it."""
    declaration: str = "{name}: {type}"
    keeps: str = r"[?]|!!|\s[-+*/]\s"
    """Finds the marks of a type, or of an expression, that values do not keep."""
    nulls: tuple[str, ...] = ()
    """The options of a union that are no value."""
    is_exact: bool = False
    """Whether its generics and standard classes are modelled well enough to be shown."""
    generic: str = "{name}<{args}>"
    names: Mapping[str, str] = field(default_factory=dict)
    """For the classes that a type calls otherwise."""
    array: str = ""
    """The class that is spelled `T[]`."""
    tuple_: str = ""
    class_: str = ""
    literal: str = ""
    """One string of a union, where those are kept apart."""
    sketches: tuple[str, ...] = ()
    """The classes that the prelude has for a framework's, under their true names."""
    nullable_sketches: str = "(?!)"
    """A regex for their methods that may give a null, each after its class's name and a dot."""
    literals: Mapping[str, str] = field(default_factory=dict)
    """Regexes for the initializers that spell their own type, each with a template for that.

    In one with `_*`, that stands for whatever is in the brackets.
    """
    plain_binding: str = ""
    """Where a pattern may borrow or unwrap, a regex for the start of a line that does not."""
    package_clause: str = ""
    """Where a type needs its package's name elsewhere, a regex that finds that."""
    parts: Mapping[str, str] = field(default_factory=dict)
    """For a projection, a regex whose last group is that part of a written type."""


_BEFORE = Spelling(place="before", declaration="{type} {name}")
_PRIMITIVES = ("int", "long", "short", "byte", "char", "float", "double", "boolean")
_SPELLINGS = {
    "python": Spelling(
        keeps="",
        nulls=("None",),
        is_exact=True,
        generic="{name}[{args}]",
        tuple_="tuple[{}]",
        class_="type[{}]",
        sketches=("QuerySet",),
        nullable_sketches=r"\w+\.(a?first|a?last|scalar|\w+_or_none)|Query\.get",
        parts={
            "element": r"(?:\w+\.)?(?:[Ll]ist|[Ss]et|Sequence|Iterable|Iterator)\[(.*)\]",
            "position": r"(?:\w+\.)?[Tt]uple\[(.*)(?<!\.\.\.)\]",
        },
    ),
    "typescript": Spelling(
        keeps=r"\bbigint\b",
        nulls=("null", "undefined"),
        is_exact=True,
        names={"String": "string", "Number": "number", "Boolean": "boolean", "Symbol": "symbol"},
        array="Array",
        tuple_="[{}]",
        class_="typeof {}",
        literal='"{}"',
        parts={
            "awaited": r"Promise<(.*)>",
            "element": r"(?:readonly )?([\w.]+(?:<.*>)?(?:\[\])*)\[\]|(?:Array|Set)<(.*)>",
        },
    ),
    "go": Spelling(
        place="after",
        declaration="var {name} {type}",
        keeps=r"[*&]|<-|\bnew\b",
        literals={
            r"&([\w.]+)\{_*\}": r"*\1",
            r"new\(([\w.]+)\)": r"*\1",
            r"((?:\[\]|map\[[\w.]+\]|\*)*[\w.]+)\{_*\}": r"\1",
            r"make\(([^,()]+)(?:,[^()]*(?:\([^()]*\))?)*\)": r"\1",
            r'"[^"]*"': "string",
            r"\d+|len\([\w.]+\)": "int",
            r"true|false": "bool",
        },
        package_clause=r"(?m)^package (\w+)",
        parts={"position": r"\((.*)\)", "item": r"(?:map\[[\w.]+\]|\[\w*\])(.*)"},
    ),
    "rust": Spelling(
        declaration="let {name}: {type}",
        keeps=r"[*&]|\s[-+/]\s|\b(?:ref|impl|dyn)\b",
        literals={r'"[^"]*"': "&str", r"true|false": "bool"},
        plain_binding=r"\blet\b",
        parts={
            "position": r"\((.*)\)",
            "entered": r"(?:\w+::)*(?:Result|Option)<((?:[^,<>]|<.*>)*?)(?:, [\w:]+)?>",
        },
    ),
    "java": replace(
        _BEFORE,
        keeps="",
        is_exact=True,
        names={"_object": "?"} | {f"_{name}": name for name in _PRIMITIVES},
        array="_array",
    ),
    "csharp": replace(_BEFORE, parts={"awaited": r"(?:Value)?Task<(.*)>"}),
    "c": replace(_BEFORE, keeps=r"[*&]|\s[-+/]\s|\b(?:new|const)\b"),
    "apex": _BEFORE,
    "swift": Spelling(
        keeps=r"[?!,{]|\s[-+*/]\s", plain_binding=r"^(?!.*\b(?:if|guard|while|case)\b)"
    ),
    "kotlin": Spelling(),
    "scala": Spelling(),
}
_UNTYPED = Spelling(place="nowhere")


def spelling_of(language: str) -> Spelling:
    """A language that is not listed shows only the classes that it is seen to construct."""
    return _SPELLINGS.get(language, _UNTYPED)


def spelled(r: Resolver, values: Values, spelling: Spelling, depth: int = 0) -> str:
    """Empty if one of them cannot be. A type argument that cannot is left out."""
    options = list(dict.fromkeys(_value(r, value, spelling, depth) for value in values))
    if not all(options) or (len(options) > 1 and not spelling.nulls):
        return ""
    texts = [value.text for value in values if isinstance(value, Const)]
    if spelling.literal and len(texts) == len(values) > 1 and options != ["boolean"]:
        return " | ".join(
            text if text.isdigit() else spelling.literal.format(text) for text in texts
        )
    # In a loop, `list[Item]` meets the `list` that it started as.
    opening = spelling.generic[len("{name}")]
    return " | ".join(
        each for each in options if not any(other.startswith(each + opening) for other in options)
    )


def _value(r: Resolver, value: Value, spelling: Spelling, depth: int) -> str:
    match value:
        case Instance() if depth <= _DEEPEST:
            return _instance(r, value, spelling, depth)
        case Variable(decl) if decl.binding.kind in (*CLASS_KINDS, "type parameter"):
            return decl.binding.name
        case Meta(instance) if spelling.class_ and instance.decl.binding.kind != "namespace":
            inner = _value(r, instance, spelling, _DEEPEST).partition("<")[0].partition("[")[0]
            return inner and spelling.class_.format(inner)
        case Const(text, language) if spelling.is_exact and not (
            spelling.literal and text.isdigit()
        ):
            name = language.class_of_constant(text) or language.string
            return spelling.names.get(name, name)
    return ""


def _instance(r: Resolver, value: Instance, spelling: Spelling, depth: int) -> str:
    decl, binding, env = value.decl, value.decl.binding, dict(value.env)
    name = binding.name if decl.is_ours else spelling.names.get(binding.name, binding.name)
    variables = parameters(r, decl)
    if binding.kind == "object":
        return "" if env else _alias_of(decl)
    if decl.unit.origin is Origin.PRELUDE:
        if not spelling.is_exact or (name.startswith("_") and name != spelling.array):
            return ""
        if decl.is_member:  # A framework's, whose further parameters are only the sketch's.
            name, variables = name if name in spelling.sketches else "", variables[:1]
    if binding.kind not in CLASS_KINDS or not name:
        return ""
    if value.items is not None and spelling.tuple_:
        items = [spelled(r, each, spelling, depth + 1) or _UNKNOWN for each in value.items]
        return spelling.tuple_.format(", ".join(items)) if items else name
    args = [spelled(r, env.get(each, ()), spelling, depth + 1) for each in variables]
    if args and name == spelling.array and not decl.is_ours:
        return args[0] and (f"({args[0]})[]" if " | " in args[0] else f"{args[0]}[]")
    if not any(args) or not spelling.is_exact:
        return name
    if name == decl.unit.language.sequence and not decl.is_ours:
        args.append("...")
    args = [decl.unit.language.boxes.get(f"_{each}", each) or _UNKNOWN for each in args]
    return spelling.generic.format(name=name, args=", ".join(args))


def _alias_of(shape: Decl) -> str:
    """The name that `type Point = { x: number }` gives a type which has none."""
    unit = shape.unit
    for number in range(max(0, shape.number - _NEARBY), shape.number):
        binding = unit.bindings[number]
        is_alias = binding.kind == "type" and binding.denotes != NONE and not binding.type_params
        if is_alias and unit.exprs[binding.denotes] == Declared(shape.number):
            return binding.name
    return ""
