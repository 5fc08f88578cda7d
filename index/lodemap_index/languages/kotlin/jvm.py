"""What Kotlin is compiled to on the JVM, and how it sees the other languages there."""

import re

from lodemap_index.languages.spec import Interop

_BOOLEAN = re.compile(r"is[^a-z]")
_ACCESSOR = re.compile(r"([gs]et)([^a-z].*)")
_INITIALS = re.compile(r"[A-Z](?:[A-Z]*(?![a-z]))?")
_FIRST_WORD = re.compile(r"[a-z]+")
_PRIMITIVES = ("Int", "Long", "Double", "Float", "Boolean", "Char", "Short", "Byte")
_COLLECTIONS = ("List", "Set", "Map", "Collection", "Iterable", "Iterator")
_ALIKE = ("String", "CharSequence", "Number", "Entry", "ArrayList", "HashSet", "HashMap")


def _accessors(name: str) -> tuple[str, ...]:
    if _BOOLEAN.match(name):
        return name, f"set{name[2:]}"
    rest = name[:1].upper() + name[1:]
    return f"get{rest}", f"set{rest}"


def _properties(method: str) -> list[str]:
    """`getURLPath` is read as `urlPath`, and is what `URLPath` and `uRLPath` are compiled to."""
    if _BOOLEAN.match(method):
        return [method]
    if not (found := _ACCESSOR.fullmatch(method)):
        return []
    verb, rest = found.groups()
    initials = len(first[0]) if (first := _INITIALS.match(rest)) else 0
    names = [rest[:initials].lower() + rest[initials:], rest[0].lower() + rest[1:], rest]
    return list(dict.fromkeys([*names, f"is{rest}"] if verb == "set" else names))


def _getters(name: str) -> list[str]:
    first = _FIRST_WORD.match(name)
    abbreviated = [f"get{first[0].upper()}{name[first.end() :]}"] if first else []
    getters = dict.fromkeys([_accessors(name)[0], *abbreviated])
    return [getter for getter in getters if _properties(getter)[:1] == [name]]


def _file_class(path: str) -> str:
    stem = re.sub(r"\W", "_", path.rpartition("/")[2].removesuffix(".kt"))
    return f"{stem[:1].upper()}{stem[1:]}Kt"


INTEROP = Interop(
    platform="jvm",
    scripts=(".kts",),
    accessors=_accessors,
    properties=_properties,
    getters=_getters,
    renames_on_compiling="JvmName",
    file_class=_file_class,
    instance="INSTANCE",
    types={name: name.lower() for name in _PRIMITIVES}
    | {"_integer": "int", "Any": "Object", "Array": "[]"}
    | {f"{name}Array": "[]" for name in _PRIMITIVES}
    | {kind + name: name for name in _COLLECTIONS for kind in ("Mutable", "")}
    | {name: name for name in _ALIKE},
)
