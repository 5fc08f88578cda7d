"""The props of Vue and Svelte components, as a parent passes them."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Final, NamedTuple

from lodemap_index.frameworks.typescript.packages import LANGUAGE
from lodemap_index.languages.typescript import camel_case, hyphenated
from lodemap_index.languages.typescript.markup import Attribute, MarkupScanner, Span, Tag
from lodemap_index.model.declarations import MODULE_SCOPE
from lodemap_index.model.exprs import NONE, Call, Member, Name
from lodemap_index.model.facts import Role
from lodemap_index.model.terms import Term
from lodemap_index.resolve.family import are_related
from lodemap_index.resolve.values import Decl, Instance, ModuleValue, Unit, Values
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Framework, Link, Meaning

_COMPONENTS = (".vue", ".svelte")
_MODEL: Final = "modelValue"
_IN_VUE = re.compile(r"(v-bind:|:|v-model:|(?:@|v-on:)update:|)([\w-]+)(\..*)?")
_IN_SVELTE = re.compile(r"(bind:|)([\w$]+)")
_NAME = re.compile(rb"[\w$]+")
_UPDATE = re.compile(rb"""["'`](?:update|onUpdate):([\w-]+)["'`]""")
_KEY = re.compile(rb"(?<=[{,])\s*([\w$]+)\s*(?=([:,}]))")

_Child = Callable[[Code], Unit | None]


class _Passed(NamedTuple):
    """A prop, with how a rename respells it: `form` has the new name in place of its `%s`."""

    name: str
    span: Span
    form: str = "%s"
    shorthand: tuple[int, str] | None = None
    """Where it is also a variable, and the form for a rename of that."""


class Props(Framework):
    extends_resolver = True

    def value(self, code: Code, unit: Unit, expr: int, found: Values) -> Values:
        """What `defineProps<T>()` gives is a `T`. It is a macro, which nothing imports."""
        if not unit.path.endswith(".vue") or not isinstance(call := unit.exprs[expr], Call):
            return found
        callee = None if call.callee == NONE else unit.exprs[call.callee]
        name = callee.name if isinstance(callee, Name) else ""
        given = {"defineProps": call.type_args, "withDefaults": call.args}.get(name)
        return code.r.value(unit, given[0]) if given else found

    def reads(self, code: Code, path: str) -> bool:
        return path.endswith(_COMPONENTS)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        is_prop = decl.is_member or (decl.unit.path.endswith(".svelte") and decl.owner is None)
        is_linked = decl.unit.language.name == LANGUAGE and (is_prop or _obscure(code, decl))
        return (decl.binding.name,) if is_linked else ()

    def linking(self, code: Code, decl: Decl) -> list[str]:
        return _obscure(code, decl) if decl.unit.language.name == LANGUAGE else []

    def links(self, code: Code, path: str) -> Iterator[Link]:
        text, is_vue = code.text(path), path.endswith(".vue")
        for tag in MarkupScanner(text, "vue" if is_vue else "svelte"):
            if isinstance(tag, Tag):
                child = partial(_child, path, tag.span[1] - 1)
                for attribute in tag.attributes:
                    for passed in (_in_vue if is_vue else _in_svelte)(text, attribute):
                        yield from _links(text, path, child, passed)
                        if is_vue and tag.name.isalpha() and tag.name.islower():
                            meaning = partial(_of_lowercase, path, tag.name, passed.name)
                            yield Link(path, *passed.span, passed.name, meaning)
                    if span := _spread(text, attribute):
                        yield from _spread_links(code, path, child, span)
        # `v-model` listens for the event that has the prop's name.
        for found in _UPDATE.finditer(text) if is_vue else ():
            passed = _Passed(camel_case(found[1].decode()), found.span(1))
            if not found[0].startswith(b"on", 1):
                yield from _links(text, path, lambda code: code.query.unit(path), passed)


@remembered
def _obscure(code: Code, decl: Decl) -> list[str]:
    """The files where a name may be passed though no word there is left unexplained."""
    name, kebab = decl.binding.name, hyphenated(decl.binding.name)
    spelled = f"(?:{re.escape(name)}|{re.escape(kebab)})"
    signs = [rf"\{{{spelled}\}}", rf":{spelled}(?![\w=-])"]
    if decl.is_member or decl.unit.path.endswith(".svelte"):
        signs += r"v-bind=", r"\{\.\.\."
        signs += [re.escape(kebab)] if kebab != name else []
        signs += ["v-model"] if name == _MODEL else []
    pattern = re.compile("|".join(signs).encode())
    words = name, "model" if name == _MODEL else kebab
    is_local = not decl.is_member and decl.binding.scope != MODULE_SCOPE
    paths = [decl.unit.path] if is_local else code.files(LANGUAGE, *words)
    return [
        path for path in paths if path.endswith(_COMPONENTS) and pattern.search(code.text(path))
    ]


def _in_vue(text: bytes, attribute: Attribute) -> Iterator[_Passed]:
    at = attribute.at
    if attribute.name.partition(".")[0] == "v-model":
        yield _Passed(_MODEL, (at, at + len("v-model")), "v-model:%s")
    elif found := _IN_VUE.fullmatch(attribute.name):
        name, (start, end) = camel_case(found[2]), (at + found.start(2), at + found.end(2))
        if attribute.value or found[1] not in (":", "v-bind:"):
            yield _Passed(name, (start, end))
        elif not found[3]:
            yield _Passed(name, (at, end), f'{found[1]}%s="{name}"', (start, f'{found[0]}="%s"'))


def _in_svelte(text: bytes, attribute: Attribute) -> Iterator[_Passed]:
    at = attribute.at
    if not attribute.name:
        for start, end in (span for span in attribute.code if _NAME.fullmatch(text, *span)):
            name = text[start:end].decode()
            yield _Passed(name, (start - 1, end + 1), f"%s={{{name}}}", (start, f"{name}={{%s}}"))
    elif found := _IN_SVELTE.fullmatch(attribute.name):
        name, start, end = found[2], at + found.start(2), at + found.end(2)
        if attribute.value or attribute.code or not found[1]:
            yield _Passed(name, (start, end))
        else:
            yield _Passed(name, (at, end), f"bind:%s={{{name}}}", (start, f"{found[0]}={{%s}}"))


def _spread(text: bytes, attribute: Attribute) -> Span | None:
    """The object whose entries are all passed."""
    if attribute.name == "v-bind":
        return attribute.value
    spans = [span for span in attribute.code if text.startswith(b"...", span[0])]
    return (spans[0][0] + len("..."), spans[0][1]) if spans and not attribute.name else None


def _spread_links(code: Code, path: str, child: _Child, span: Span) -> Iterator[Link]:
    """The keys of a literal are props. Those of a variable's object may be needed elsewhere too."""
    text, unit = code.text(path), code.query.unit(path)
    if text.startswith(b"{", span[0]):
        for key in _KEY.finditer(text, *span):
            declared = [
                Decl(unit, s.node)
                for s in unit.facts.sites_at(key.start(1))
                if s.role == Role.DECLARE
            ]
            if any(each.owner and each.owner.binding.at == span[0] for each in declared):
                name = key[1].decode()
                form = "%s" if key[2] == b":" else f"%s: {name}"
                yield from _links(text, path, child, _Passed(name, key.span(1), form))
        return
    values = [v for site in unit.facts.sites_at(span[1] - 1) for v in code.r.value(unit, site.node)]
    for owner in (each.decl for each in values if isinstance(each, Instance)):
        members = owner.binding.members
        for name, numbers in owner.unit.scopes[members].names.items() if members != NONE else ():
            entry = Decl(owner.unit, numbers[0])
            yield Link(path, *span, name, partial(_spread_entry, child, entry))


def _spread_entry(child: _Child, entry: Decl, code: Code) -> Meaning:
    """Where the two have one declaration, they keep one name."""
    props = _declared(code, unit, entry.binding.name) if (unit := child(code)) else []
    others = tuple(each for each in props if not are_related(code.r, each, entry))
    return Meaning((*others, entry), (), is_certain=False) if others else UNKNOWN_MEANING


def _links(text: bytes, path: str, child: _Child, passed: _Passed) -> Iterator[Link]:
    name, span, form, shorthand = passed
    is_hyphenated = hyphenated(name) != name and name.encode() not in text[slice(*span)]

    def respell(new: str) -> str:
        return form % (hyphenated(new) if is_hyphenated else new)

    def both(code: Code) -> tuple[list[Decl], list[Decl]]:
        unit = child(code)
        props = _declared(code, unit, name) if unit else []
        variables = _decls_at(code, path, shorthand[0]) if shorthand else []
        # One type may declare the parent's prop and the child's, and the shorthand then stays.
        is_one = any(are_related(code.r, prop, each) for prop in props for each in variables)
        return ([], []) if is_one else (props, variables)

    yield Link(path, *span, name, lambda code: _meaning(both(code)[0]), respell)
    if path.endswith(".svelte"):
        yield Link(path, *span, name, lambda code: _meaning(_taken(code, child(code), name)), None)
    if shorthand:
        yield Link(path, *span, name, lambda code: _meaning(both(code)[1]), shorthand[1].__mod__)


def _of_lowercase(path: str, tag: str, name: str, code: Code) -> Meaning:
    """`<chip>` is the imported `Chip`, unless HTML has an element of that name."""
    sites = code.query.unit(path).facts.sites(tag.title())
    children = filter(None, (_child(path, site.start, code) for site in sites))
    found = (decl for each in children for decl in _declared(code, each, name))
    return Meaning(tuple(dict.fromkeys(found)), (), is_certain=False)


def _meaning(decls: list[Decl]) -> Meaning:
    return Meaning(tuple(decls)) if decls else UNKNOWN_MEANING


def _decls_at(code: Code, path: str, offset: int) -> list[Decl]:
    unit = code.query.unit(path)
    return [d for site in unit.facts.sites_at(offset) for d in code.r.site(unit, site).decls]


def _child(path: str, tag: int, code: Code) -> Unit | None:
    """The file of the component that a tag is."""
    unit = code.query.unit(path)
    values = {v for s in unit.facts.sites_at(tag) for v in code.r.value(unit, s.node)}
    only = values.pop() if len(values) == 1 else None
    is_component = isinstance(only, ModuleValue) and only.unit.path.endswith(_COMPONENTS)
    return (
        only.unit if isinstance(only, ModuleValue) and is_component and only.unit.is_ours else None
    )


def _taken(code: Code, unit: Unit | None, name: str) -> list[Decl]:
    """The variable in `let { name } = $props()`, where no type declares the prop.

    A rename spells the pattern out, so the prop keeps its name.
    """
    if unit is None or _declared(code, unit, name):
        return []
    targets = [
        pair.parts[-1].at
        for each in _given_props(code, unit)
        for pair in each.parts
        if pair.text == name
    ]
    sites = [site for at in targets for site in unit.facts.sites_at(at)]
    return [Decl(unit, site.node) for site in sites if site.role == Role.DECLARE]


def _given_props(code: Code, unit: Unit) -> list[Term]:
    """The name or the pattern that `$props()` is assigned to."""
    calls = code.terms(unit.path).of_kind("call", "$props")
    return [call.parent.parts[0] for call in calls if call.parent]


@remembered
def _declared(code: Code, unit: Unit, name: str) -> list[Decl]:
    """A component's prop."""
    r = code.r
    for site in unit.facts.sites("defineProps"):
        applied = (
            getattr(unit.exprs[site.node], "applied", NONE) if site.role == Role.CALL else NONE
        )
        if applied != NONE and isinstance(call := unit.exprs[applied], Call):
            return [
                d
                for e in (call.type_args + call.args)[:1]
                for d in r.member(r.value(unit, e), name).decls
            ]
    terms = code.terms(unit.path)
    for target in _given_props(code, unit):
        # What is taken from `$props()` is a member of the type that is written there, if any.
        if target.kind == "name":
            return r.member(code.values(target), name).decls
        keys = (site for pair in target.parts for site in unit.facts.sites_at(pair.at))
        taken = [unit.exprs[site.node] for site in keys if site.role == Role.READ]
        bases = [each.base for each in taken if isinstance(each, Member)]
        return [d for base in bases[:1] for d in r.member(r.value(unit, base), name).decls]
    if unit.path.endswith(".svelte"):
        exported = r.member((ModuleValue(unit),), name).decls
        return [each for each in exported if each.binding.kind == "variable"]
    for default in (
        each for each in terms.of_kind("assignment") if each.parts[0].text == "default"
    ):
        for made in flow.sources(code, default.value):
            options = made.argument(0) if made.kind == "call" else made
            for listed in flow.sources(code, flow.entry(code, options, "props")):
                return [
                    d
                    for pair in listed.keywords
                    if pair.text == name
                    for d in code.decls(pair.parts[0])
                ]
    return []


FRAMEWORK = Props()
