"""A request's arguments, described for schemas and commands, and read from what agents send."""

from collections.abc import Mapping
from types import UnionType
from typing import Any, Literal

import msgspec
from msgspec import Struct, inspect

from lodemap_base.errors import Refusal, quoted
from lodemap_server.api.operation import Q, Request

Type = Literal["string", "integer", "number", "boolean", "array"]

_TYPES: dict[type, Type] = {
    inspect.StrType: "string",
    inspect.LiteralType: "string",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.ListType: "array",
}


class ToolArgument(Struct, frozen=True):
    name: str
    type: Type
    description: str
    required: bool
    default: Any
    choices: tuple[str, ...]
    """Of the value or, for an array, of its items."""
    holds_objects: bool
    fields: "tuple[ToolArgument, ...]"
    """Of the objects that an array holds, where they have a fixed form."""

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"


def arguments_of(request: type[Request]) -> tuple[ToolArgument, ...]:
    struct = inspect.type_info(request)
    assert isinstance(struct, inspect.StructType)
    return tuple(_described(field) for field in struct.fields)


def command_line_of(request: type[Request]) -> tuple[ToolArgument | None, list[ToolArgument]]:
    """A command's positional argument, if it has one, and its options."""
    first, *rest = arguments_of(request)
    return (None, [first, *rest]) if first.type in ("boolean", "integer") else (first, rest)


def _described(field: inspect.Field) -> ToolArgument:
    info, description = field.type, ""
    while isinstance(info, inspect.Metadata | inspect.UnionType):
        if isinstance(info, inspect.UnionType):
            info = next(option for option in info.types if not isinstance(option, inspect.NoneType))
        else:
            description, info = (info.extra_json_schema or {}).get("description", ""), info.type
    item = info.item_type if isinstance(info, inspect.ListType) else info
    choices = tuple(map(str, item.values)) if isinstance(item, inspect.LiteralType) else ()
    default = None if field.default is msgspec.NODEFAULT else field.default
    return ToolArgument(
        field.name,
        _TYPES[type(info)],
        description,
        field.required,
        default,
        choices,
        isinstance(item, inspect.DictType | inspect.StructType),
        tuple(map(_described, item.fields)) if isinstance(item, inspect.StructType) else (),
    )


def request_from(request: type[Q], given: Mapping[str, Any]) -> Q:
    """Build a request, forgiving the ways in which models misspell a value's type."""
    known = {argument.name: argument for argument in arguments_of(request)}
    for name in given.keys() - known.keys():
        import difflib

        close = difflib.get_close_matches(name, known, 1)
        advice = f"did you mean `{close[0]}`?" if close else f"the arguments are {', '.join(known)}"
        raise Refusal(f"unknown argument {quoted(name)}; {advice}")
    values = {
        name: _coerced(known[name], value) for name, value in given.items() if value is not None
    }
    for argument in known.values():
        if argument.required and argument.name not in values:
            raise Refusal(f"`{argument.name}` is missing: {argument.description}")
    try:
        return msgspec.convert(values, request, strict=False)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        name = place.rstrip("`").partition("[")[0]
        inner = place.rstrip("`").partition("].")[2]
        fields = {field.name: field for field in known[name].fields} if name in known else {}
        at_fault = fields.get(inner) or known.get(name)
        choices = at_fault.choices if at_fault else ()
        advice = (
            f"choose from {', '.join(choices)}" if choices else problem[:1].lower() + problem[1:]
        )
        if fields and not inner:
            advice += f"; each is an object of {', '.join(fields)}"
        where = place.rstrip("`") if fields else name
        sent = given.get(name)
        shown = " ".join(map(str, sent)) if isinstance(sent, tuple) else str(sent)
        raise Refusal(f"bad `{where}` {quoted(shown)}: {advice}") from None


def _coerced(argument: ToolArgument, value: Any) -> Any:
    if argument.type != "array":
        return _scalar(argument, value)
    listed = _from_json(value, list)
    if isinstance(listed, str) and argument.choices:
        listed = listed.replace(",", " ").split()
    items = listed if isinstance(listed, list | tuple) else [listed]
    if not argument.holds_objects:
        return [_scalar(argument, item) for item in items]
    decoded = [_from_json(item, dict | list) for item in items]
    return [each for item in decoded for each in (item if isinstance(item, list) else [item])]


def _scalar(argument: ToolArgument, value: Any) -> Any:
    if argument.type in ("string", "array") and type(value) in (int, float):
        return str(value)
    if argument.choices and isinstance(value, str):
        forms = value, f"{value}s", value.removesuffix("s")
        return next((form for form in forms if form in argument.choices), value or argument.default)
    return value


def _from_json(value: Any, wanted: type | UnionType) -> Any:
    if not isinstance(value, str):
        return value
    import json

    try:
        decoded = json.loads(value)
    except (ValueError, RecursionError):
        return value
    return decoded if isinstance(decoded, wanted) else value
