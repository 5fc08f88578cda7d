"""Views: the calls that render each, and the variables that they give it."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial

from lodemap_index.frameworks.php.laravel import blade, names
from lodemap_index.languages.spec import PACKAGE
from lodemap_index.model.declarations import Binding, Flag
from lodemap_index.model.exprs import Name
from lodemap_index.model.facts import Role
from lodemap_index.model.terms import Term
from lodemap_index.resolve.modules import exported
from lodemap_index.resolve.scopes import lookup
from lodemap_index.resolve.values import NOTHING, UNKNOWN_VALUES, Decl, Instance, Resolution, Values
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.embedded import EmbeddingEngine
from lodemap_index.wiring.inflection import pascal_case
from lodemap_index.wiring.nearness import nearest
from lodemap_index.wiring.routes import content_of
from lodemap_index.wiring.templates import Rendering, Template, templates

_WORDS = ("view", "View", "markdown", "loadView", "Content")
_SHARING = ("Component", "Mailable")
"""Their views get their public properties."""


class Views(EmbeddingEngine):
    def is_template(self, code: Code, path: str) -> bool:
        return blade.is_template(path)

    def parse(self, code: Code, path: str) -> Template:
        return blade.parse(code, path)

    def find(self, code: Code, name: str, near: str) -> Sequence[str]:
        package, _, own = name.rpartition("::")
        own, known = own.replace(".", "/"), _by_name(code)
        readings = [f"vendor/{package}/{own}", own] if package else [own]
        if own.startswith("components/"):
            readings += f"{own}/index", f"{own}/{posixpath.basename(own)}"
        for reading in readings:
            found = known.get(reading, [])
            if package and reading == own:  # A module's own views, where it is in the workspace.
                module = pascal_case(package).lower()
                found = [path for path in found if module in pascal_case(path).lower()]
            if best := nearest(found, near):
                return [best]
        return ()

    def may_render(self, code: Code, path: str) -> bool:
        return (
            path.endswith(".php") and not blade.is_template(path) and code.mentions(path, *_WORDS)
        )

    def renderings(self, code: Code, path: str) -> Iterator[Rendering]:
        for call in code.terms(path).of_kind("call", *_WORDS, "make"):
            if call.text == "make" and not (call.receiver and call.receiver.text.lower() == "view"):
                continue
            first = int(call.receiver is not None and call.receiver.text == "Route")
            named = call.argument(first, "view", "markdown", "html")
            for each in flow.sources(code, named):
                if each.kind == "text" and (found := self.find(code, each.text, path)):
                    place = content_of(each if each.path == path else named or each)
                    yield Rendering(place, found, partial(_given, call, first + 1))

    def in_every_context(self, code: Code, path: str, name: str) -> Resolution:
        """A global function, or a class that is named in full."""
        written = set() if name.startswith("$") else _written(code, path).get(name, set())
        if len(written) != 1:
            return NOTHING
        namespace = min(written).rpartition("\\")[0].replace("\\", ".")
        package = code.r.unit(PACKAGE + namespace, code.query.unit(path).language)
        found = exported(code.r, package, name)
        return found if found.decls and found.decls[0].binding.kind != "module" else NOTHING

    def is_inherited(self, name: str) -> bool:
        return name.startswith("$")

    def member_of(self, code: Code, receivers: Values, name: str) -> Resolution:
        found = code.r.member(receivers, name)
        is_method = not found.hits and not name.startswith("$")
        return code.r.member(receivers, name.lower()) if is_method else found

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        is_local = decl.binding.kind in ("variable", "parameter", "module")
        if is_local or decl.unit.language.name != "php":
            return ()
        written = names.written_name(code, decl)
        return {written, written.lstrip("$"), decl.binding.name}

    def linking_to_file(self, code: Code, path: str) -> Iterable[str]:
        """A component may go by its folder."""
        folder = posixpath.basename(posixpath.dirname(path))
        is_index = path.endswith("/index.blade.php") and "/components/" in path
        return code.files("php", folder) if is_index else ()


@remembered
def _by_name(code: Code) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in templates(code, FRAMEWORK):
        below = f"/{path}".replace("/Views/", "/views/").partition("/views/")[2]
        found[below.removesuffix(".blade.php")].append(path)
    return found


@remembered
def _written(code: Code, path: str) -> dict[str, set[str]]:
    """How each name is written in a template, with its namespace."""
    found, text = defaultdict(set), code.text(path)
    for term in blade.terms(code, path).walk():
        if term.kind == "name":
            found[term.text].add(text[term.start : term.end].decode(errors="replace").lstrip("\\"))
    return found


def _given(call: Term, position: int, code: Code, name: str) -> Resolution:
    if not name.startswith("$"):
        return NOTHING
    variables = _variables(code, call, position)
    if name in variables:
        return Resolution((), _values(code, name, variables[name]))
    owner = next(iter(code.decls(call.enclosing("class"))), None)
    if owner and any(base in _SHARING for base in code.bases_in(owner, "Illuminate", "Livewire")):
        found = code.r.member((Instance(owner),), name)
        if found.decls and not found.decls[0].binding.flags & Flag.PRIVATE:
            return found
    return NOTHING


@remembered
def _variables(code: Code, call: Term, position: int) -> Mapping[str, tuple[Term | None, bool]]:
    """The term of each, and whether that is its name in `compact`."""
    arrays = [call.argument(position, "data", "with")]
    found: dict[str, tuple[Term | None, bool]] = {}
    for each in names.chain_of(call):
        given = each.arguments
        if each.text == "with" and given[1:] and given[0].kind == "text":
            found[f"${given[0].text}"] = given[1], False
        elif each.text == "with":
            arrays += given[:1]
        elif (
            each.text.startswith("with")
            and given
            and each.start == call.start
            and each.end > call.end
        ):
            found[f"${each.text[4].lower()}{each.text[5:]}"] = given[0], False
    for array in [source for each in arrays for source in flow.sources(code, each)]:
        for each in array.arguments if array.text == "array_merge" else [array]:
            for name, value in blade.given_by(each).items():
                found.setdefault(name, (value, each.kind == "call"))
    return found


def _values(code: Code, name: str, given: tuple[Term | None, bool]) -> Values:
    term, is_compact = given
    if term is None or not is_compact:
        return code.values(term)
    # The string is no site, so the variable is looked up as if it stood there.
    function = term.enclosing("function", "file")
    same = (
        (each for each in function.walk(skipping=("function",)) if each.text == name)
        if function
        else ()
    )
    for unit, site in filter(None, map(code.site, same)):
        node = unit.bindings[site.node] if site.role == Role.DECLARE else unit.exprs[site.node]
        if isinstance(node, Binding | Name):
            return code.r.values_of(lookup(code.r, unit, Name(name, node.scope, term.start)))
    return UNKNOWN_VALUES


FRAMEWORK = Views()
