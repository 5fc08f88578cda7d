"""XAML: its class, event handlers, elements of our types, and bindings to a declared type."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import partial

from lodemap_index.frameworks.csharp.classes import type_in
from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.resolve.values import Decl, Instance, Values
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Framework, Link, Meaning, meaning_of

_ENDINGS = (".xaml", ".axaml")
_TAG = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)"""
    rb"""|<(/?)([\w:.]+)((?:[^<>"']|"[^"<]*"|'[^'<]*')*+)>""",
    re.S,
)
_ATTRIBUTE = re.compile(rb"""(?<![\w:.])([\w:.]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_NAMESPACE = re.compile(rb"(?:clr-namespace|using):([\w.]+)")
_TYPE = re.compile(rb"(\w+):([A-Za-z_]\w*)")
_BINDING = re.compile(
    rb"\{(Binding|CompiledBinding|x:Bind)\s+(?:[^{}]*,\s*Path=|Path=)?!*([A-Za-z_][\w.]*+)(?![:=])"
)
_STATIC = re.compile(rb"\{x:Static\s+(\w+:\w+)\.(\w+)")
_OTHER_SOURCE = re.compile(rb"\b(?:ElementName|Source|RelativeSource|DataType)\s*=")
_CONTEXTS = (b"DataContext", b"BindingContext")
_HAS_OWN_DATA = re.compile(rb"Template|Style|Theme|Column|\.View$|Resource|ContextMenu|ToolTip")
_FOR_ITEMS = re.compile(rb"(?:Member|Value|Display)Binding$")
_NO_EVENT = re.compile(
    rb":|(?:Name|Text|Content|Header|Tag|Title|Label|ToolTip|Tip|Value|Parameter|Path|Property"
    rb"|Key|Id|Placeholder|Watermark|Description|Caption|Command|Icon|Symbol|Kind|Route|Classes)$"
)


@dataclass
class _Element:
    data: str = ""
    """The type that its bindings look into, if that is declared."""
    compiled: str = ""
    """Likewise for `x:Bind`."""
    name: bytes = b""
    namespaces: dict[bytes, str] = field(default_factory=dict)

    def type_of(self, written: bytes) -> str:
        found = _TYPE.search(re.sub(rb"\{(?:x:Type|d:DesignInstance)\b", b"", written))
        known = found and self.namespaces.get(found[1])
        return f"{known}.{found[2].decode()}" if found and known else ""


class Xaml(Framework):
    def is_used(self, code: Code) -> bool:
        return any(path.endswith(_ENDINGS) for path in code.snapshot.not_code)

    def reads(self, code: Code, path: str) -> bool:
        return path.endswith(_ENDINGS)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        is_visible = decl.is_member or decl.binding.kind in CLASS_KINDS
        return (decl.binding.name,) if decl.unit.language.name == "csharp" and is_visible else ()

    def links(self, code: Code, path: str) -> Iterator[Link]:
        opened, owner = [_Element()], ""
        for tag in _TAG.finditer(code.text(path)):
            if tag[2] is None:
                continue
            given = list(_ATTRIBUTE.finditer(tag.string, *tag.span(3)))
            values = {each[1]: each[2] or each[3] or b"" for each in given}
            owner = owner or values.get(b"x:Class", b"").decode(errors="replace")
            element = opened[-1] if tag[1] else _element(opened[-1], tag[2], values, owner)
            kind = element.type_of(tag[2])
            if opened[1:] and opened[-1].name.endswith(_CONTEXTS) and not tag[1]:
                opened[-2].data = kind  # As in `<Window.DataContext><vm:Main/>`.
            if kind and (named := _TYPE.match(tag.string, tag.start(2))):
                yield _to_type(path, named.span(2), kind)
                yield from _to_members(path, tag.string, named.end() + 1, tag.end(2), kind)
            for each in given:
                yield from _of_attribute(path, each, element, kind, owner)
            if tag[1]:
                del opened[max(1, len(opened) - 1) :]
            elif not tag[3].endswith(b"/"):
                opened.append(element)


def _element(parent: _Element, name: bytes, values: dict[bytes, bytes], owner: str) -> _Element:
    declared = {
        key.removeprefix(b"xmlns:"): found[1].decode()
        for key, value in values.items()
        if key.startswith(b"xmlns:") and (found := _NAMESPACE.match(value))
    }
    namespaces = {**parent.namespaces, **declared} if declared else parent.namespaces
    made = _Element(parent.data, parent.compiled if parent.name else owner, name, namespaces)
    if _HAS_OWN_DATA.search(name) or any(key in values for key in _CONTEXTS):
        made.data = ""
    for key in (b"d:DataContext", b"DataType", b"x:DataType"):
        made.data = made.type_of(values[key]) if key in values else made.data
    if name.endswith(b"Template"):
        made.compiled = made.data
    return made


def _of_attribute(
    path: str, found: re.Match[bytes], element: _Element, kind: str, owner: str
) -> Iterator[Link]:
    text, key, (start, end) = found.string, found[1], found.span(2 if found[2] is not None else 3)
    value = text[start:end]
    if kind and key.decode().isidentifier():
        yield from _to_members(path, text, *found.span(1), kind)
    if key == b"x:Class" and owner:
        yield _to_type(path, (end - len(value.rpartition(b".")[2]), end), owner)
    elif re.fullmatch(rb"[A-Za-z_]\w*", value) and owner and not _NO_EVENT.search(key):
        yield Link(path, start, end, value.decode(), partial(_handler, path, owner, value.decode()))
    elif value.startswith(b"{") or key.endswith(b"Type"):
        for each in _TYPE.finditer(text, start, end):
            if named := element.type_of(each[0]):
                yield _to_type(path, each.span(2), named)
        for each in _STATIC.finditer(text, start, end):
            yield from _to_members(path, text, *each.span(2), element.type_of(each[1]), True)
        is_elsewhere = _OTHER_SOURCE.search(value) or _FOR_ITEMS.search(key) or key in _CONTEXTS
        for each in _BINDING.finditer(text, start, end) if not is_elsewhere else ():
            source = element.compiled if each[1] == b"x:Bind" else element.data
            yield from _to_members(path, text, *each.span(2), source)


def _to_type(path: str, span: tuple[int, int], name: str) -> Link:
    return Link(path, *span, name.rpartition(".")[2], partial(_type, path, name))


def _type(path: str, name: str, code: Code) -> Meaning:
    return Meaning(tuple(decls)) if (decls := type_in(code, name, (), path)) else UNKNOWN_MEANING


def _to_members(
    path: str, text: bytes, start: int, end: int, kind: str, is_static: bool = False
) -> Iterator[Link]:
    steps: tuple[str, ...] = ()
    for step in re.compile(rb"\w+").finditer(text, start, min(end, start + 500)) if kind else ():
        steps += (step[0].decode(),)
        yield Link(path, *step.span(), steps[-1], partial(_member, path, kind, steps, is_static))


def _member(path: str, kind: str, steps: tuple[str, ...], is_static: bool, code: Code) -> Meaning:
    r = code.r
    values: Values = tuple(map(Instance, type_in(code, kind, (), path)[:1]))
    values = r.project(values, "class") if is_static else values
    for name in steps[:-1]:
        values = r.values_of(r.member(values, name))
    found = r.member(values, steps[-1])
    return meaning_of(found) if found.decls else UNKNOWN_MEANING


def _handler(path: str, owner: str, name: str, code: Code) -> Meaning:
    """Which attributes are events is not known, but a handler takes a sender and an event."""
    found = _member(path, owner, (name,), False, code).decls
    handlers = [d for d in found if d.binding.kind == "method" and len(d.binding.params) == 2]
    return Meaning(tuple(handlers), (), len(handlers) == 1)


FRAMEWORK = Xaml()
