"""Angular: a template's names are its component's members, and its tags are other components."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Final

from lodemap_index.frameworks.typescript.angular import bindings, directives, expressions, signals
from lodemap_index.frameworks.typescript.angular.directives import Directive, directives_in
from lodemap_index.frameworks.typescript.angular.scanning import ELEMENT, Template, scanned
from lodemap_index.frameworks.typescript.packages import LANGUAGE
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import (
    EXTERNAL_NAME,
    UNKNOWN_VALUES,
    UNRESOLVED,
    Decl,
    Instance,
    Unit,
    Values,
)
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.framework import (
    FILE,
    UNKNOWN_MEANING,
    Framework,
    Link,
    Meaning,
    meaning_of,
)
from lodemap_index.wiring.routes import content_of
from lodemap_index.wiring.templates import Chain

_TEMPLATE_URL = re.compile(rb"""\btemplateUrl\s*:\s*['"`]([^'"`]+)""")
_LONGEST_CHAIN: Final = 40
_DEEPEST: Final = 12


class Angular(Framework):
    extends_resolver = True

    def is_used(self, code: Code) -> bool:
        marks = "Component", "Directive", "Injectable"
        return any(code.mentions(path, *marks) for path in code.files(LANGUAGE, "angular"))

    def value(self, code: Code, unit: Unit, expr: int, found: Values) -> Values:
        return signals.value_of(code.r, unit, expr, found) or found

    def reads(self, code: Code, path: str) -> bool:
        if code.language_of(path) == LANGUAGE:
            return code.mentions(path, "angular") and code.mentions(path, "Component", "Directive")
        return path.endswith((".html", ".svg")) and path in _naming(code)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        path, name = decl.unit.path, decl.binding.name
        if decl.unit.language.name != LANGUAGE:
            return ()
        is_angulars = code.mentions(path, "angular")
        if not decl.is_member:
            marked = (
                directives_in(code, path) if is_angulars and decl.binding.kind == "class" else []
            )
            return [word for each in marked if each.decl == decl for word in each.words]
        ports = directives.ports_of(code, decl.owner) if is_angulars and decl.owner else []
        return [name, *(port.name for port in ports if port.member.binding.name == name)]

    def linking(self, code: Code, decl: Decl) -> Iterator[str]:
        """`[(value)]` does not spell `valueChange`."""
        stem = decl.binding.name.removesuffix(bindings.CHANGE)
        if (
            decl.is_member
            and stem != decl.binding.name
            and code.mentions(decl.unit.path, "angular")
        ):
            paths = *code.files(LANGUAGE, stem), *filter(code.snapshot.has, _naming(code))
            yield from (p for p in paths if code.mentions(p, stem) and self.reads(code, p))

    def links(self, code: Code, path: str) -> Iterator[Link]:
        if code.language_of(path) == LANGUAGE:
            for directive in directives_in(code, path):
                yield from _in_options(code, directive)
            return
        hosts = [
            each
            for naming in _naming(code)[path]
            for each in directives_in(code, naming)
            if (url := flow.entry(code, each.options, "templateUrl")) and _file_of(url) == path
        ]
        if hosts:
            text = code.text(path)
            yield from _in_template(code, path, hosts, scanned(text, (0, len(text))))


@remembered
def _naming(code: Code) -> dict[str, list[str]]:
    """For each template, the code files that may name it."""
    found = defaultdict(list)
    for path in code.files(LANGUAGE, "templateUrl"):
        for url in dict.fromkeys(_TEMPLATE_URL.findall(code.text(path))):
            found[_beside(path, url.decode(errors="replace"))].append(path)
    return dict(found)


def _beside(path: str, url: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), url))


def _file_of(url: Term) -> str:
    return _beside(url.path, url.text)


def _in_options(code: Code, directive: Directive) -> Iterator[Link]:
    path = directive.decl.unit.path
    url, inline, host = (
        term if (term := flow.entry(code, directive.options, key)) and term.path == path else None
        for key in ("templateUrl", "template", "host")
    )
    if url and code.snapshot.has(_file_of(url)):
        yield _settled(content_of(url), FILE, Meaning(files=(_file_of(url),)))
    if inline and inline.kind == "text":
        yield from _in_template(
            code, path, [directive], scanned(code.text(path), content_of(inline)[1:])
        )
    of_host = Template()
    for pair in host.keywords if host else ():
        if pair.text.startswith(("[", "(")) and pair.value and pair.value.kind == "text":
            expressions.read(code.text(path), content_of(pair.value)[1:], {}, of_host)
    yield from _in_template(code, path, [directive], of_host)
    for item, port in directives.listed_ports(code, directive):
        if item.text.startswith(name := port.member.binding.name):
            yield _settled(
                (item.path, item.at, item.at + len(name.encode())), name, Meaning((port.member,))
            )


def _settled(place: tuple[str, int, int], name: str, meaning: Meaning) -> Link:
    return Link(*place, name, lambda code: meaning, None if name == FILE else str)


def _in_template(
    code: Code, path: str, hosts: Sequence[Directive], template: Template
) -> Iterator[Link]:
    decls, host = tuple(each.decl for each in hosts), hosts[0].decl.unit.path
    for chain in template.chains:
        first = chain.steps[0]
        if first.name in chain.scope and first.name not in template.references:
            yield _settled((path, first.start, first.end), first.name, Meaning())
        for count, step in enumerate(chain.steps[:_LONGEST_CHAIN], 1):
            if count > 1 and step.start < step.end:
                yield Link(path, *step[1:3], step.name, partial(_meaning, decls, chain, count))
    yield from (bindings.pipe_link(path, host, step) for step in template.pipes)
    for tag in template.tags:
        yield from bindings.links_of(code, path, host, tag)


def _meaning(hosts: Sequence[Decl], chain: Chain, count: int, code: Code) -> Meaning:
    receivers = _values(code, hosts, chain, count - 1, 0)
    resolved = code.r.member(receivers, chain.steps[count - 1].name) if receivers else UNRESOLVED
    # A template that is not checked strictly may use what its types lack.
    return meaning_of(resolved) if resolved.hits or resolved == EXTERNAL_NAME else UNKNOWN_MEANING


def _values(code: Code, hosts: Sequence[Decl], chain: Chain, count: int, depth: int) -> Values:
    """Of a chain's first few steps."""
    r, values = code.r, _first_values(code, hosts, chain, depth)
    for name in (step.name for step in chain.steps[1:count]):
        if name in (expressions.CALLED, expressions.INDEXED):
            values = r.project(values, "result" if name == expressions.CALLED else "element")
        elif name.startswith(expressions.PIPED):
            values = signals.emitted(r, values) if name[1:] == "async" else UNKNOWN_VALUES
        else:
            values = r.values_of(r.member(values, name))
    return values


def _first_values(code: Code, hosts: Sequence[Decl], chain: Chain, depth: int) -> Values:
    name = chain.steps[0].name
    if name == expressions.THIS:
        return tuple(map(Instance, hosts))
    if name.startswith(ELEMENT):
        found = directives.named(code, name[1:], hosts[0].unit.path)
        components = [d for d in found if d.kind == "Component" and d.selects(name[1:], ())]
        return tuple(Instance(each.decl) for each in components) or UNKNOWN_VALUES
    local = chain.scope.get(name)
    if local is None or local.chain is None or depth > _DEEPEST:
        return UNKNOWN_VALUES
    values = _values(code, hosts, local.chain, len(local.chain.steps), depth + 1)
    return code.r.project(values, "element") if local.is_element else values


FRAMEWORK = Angular()
