"""How a function comes to be called by code that does not name it."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from lodemap_index.api import relations
from lodemap_index.api.files import is_test_file, test_rules_of
from lodemap_index.api.navigation import Use, uses_of
from lodemap_index.api.relations import Node
from lodemap_index.api.types import Role
from lodemap_index.api.workspace import Query

_FEW_CALLS = 3
_ONLY_A_TYPE = re.compile(r"\b(isinstance|issubclass|except|class|raises|assert\w*)\b")
_DECORATOR = re.compile(r"(?m)^\s*@([\w.]+)")
_WRAPS = re.compile(r"fixture|cache|overload|contextmanager|dataclass|wraps|^(typing|functools)\.")
_FILES_AWAY = re.compile(r"(?i)\.|regist|receiver|hook|route|handle|listen|subscri|command|task")
_TEMPLATE = re.compile(r"(^|/)(templates|jinja2)/.*(?<!\.py)$|\.(html|jinja2?|j2)$")
_TEMPLATE_HELPER = re.compile(
    r"""(?m)^\s*@\w+\.(?:filter|(?:simple_|inclusion_)?tag|(?:app_)?template_(?:filter|test|global))\b"""
    r"""(?:\(\s*["'](\w+)["']|\((?s:[^)]*)\bname=["'](\w+)["'])?"""
)


class IndirectCall(NamedTuple):
    owner: Node
    name: str
    direct: list[Use]
    """The uses that name this very method."""


def indirect_call(
    query: Query, node: Node, certain: Sequence[Use], possible: Sequence[Use]
) -> IndirectCall | None:
    """A call through a base class, or on an unknown receiver, arrives in a method only for a test
    that has come by its class. Where the class has fewer uses than those calls, it is followed.
    """
    symbol = node.symbol(query)
    parent = query.outline(node.path).parent(symbol) if symbol else None
    special_method = test_rules_of(node.path).special_method
    if not special_method or not symbol or not parent or parent.kind != "class":
        return None
    is_special = special_method.fullmatch(symbol.name)
    if symbol.name == "__init__" or (len(certain) + len(possible) <= _FEW_CALLS and not is_special):
        return None
    owner = Node(node.path, symbol.parent)
    direct, blind = list[Use](), list(possible)
    for use in certain:
        (direct if _names(query, use, node) else blind).append(use)
    uses = uses_of(query, relations.decls_of(query, owner)).certain
    named = _outside_tests([use for use in uses if use.role != Role.IMPORT])
    is_narrower = named and _outside_tests(blind) > max(named, _FEW_CALLS)
    return IndirectCall(owner, parent.name, direct) if is_special or is_narrower else None


def plausible(query: Query, node: Node, possible: Sequence[Use]) -> Sequence[Use]:
    """`x.include` is a module's `include` only where something names that module."""
    symbol, module_word = node.symbol(query), test_rules_of(node.path).module_word
    if module_word is None or symbol is None or query.outline(node.path).parent(symbol):
        return possible
    if not (symbol.name.isalpha() and symbol.name.islower()):  # Few others share such a name.
        return possible
    module = module_word(node.path).encode()
    return [
        use
        for use in possible
        if is_test_file(use.path) or module in query.snapshot.source(use.path).data
    ]


def without_siblings(query: Query, node: Node, certain: Sequence[Use]) -> list[Use]:
    """Leave out other overrides' calls to their own bases. Their callers are among the uses."""
    symbol = node.symbol(query)

    def is_sibling(use: Use) -> bool:
        if not query.snapshot.source(use.path).data.endswith(
            (b"super().", b"super."), 0, use.start
        ):
            return False
        holder = query.outline(use.path).around(use.start)
        return bool(holder and symbol and holder.name == symbol.name) and not _names(
            query, use, node
        )

    return [use for use in certain if not is_sibling(use)]


def handed_on(query: Query, owner: Node) -> list[Use]:
    """Where a class is kept or passed as a value, and so may be called under another name."""
    found = []
    for use in uses_of(query, relations.decls_of(query, owner)).certain:
        source = query.snapshot.source(use.path)
        is_whole = use.role == Role.READ and not source.data.startswith(b".", use.end)
        if is_whole and not _ONLY_A_TYPE.search(source.line(source.line_of(use.start))):
            found.append(use)
    return found


def _names(query: Query, use: Use, node: Node) -> bool:
    unit = query.unit(use.path)
    decls = [d for s in unit.facts.sites_at(use.start) for d in query.resolver.site(unit, s).decls]
    return any(relations.node_of(query, decl) == node for decl in decls)


def _outside_tests(uses: Sequence[Use]) -> int:
    return sum(not is_test_file(use.path) for use in uses)


def is_registered(head: str, is_used: bool) -> bool:
    """Whether a decorator may file a function away, for a framework to call."""
    names = [name for name in _DECORATOR.findall(head) if not _WRAPS.search(name)]
    return any(not is_used or _FILES_AWAY.search(name) for name in names)


def template_names(name: str, head: str) -> list[str]:
    """What Django's and Flask's templates call a filter or a tag."""
    return [first or keyword or name for first, keyword in _TEMPLATE_HELPER.findall(head)]


def in_template(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"(?:\||\{[{%%][^{}\n]*?\b) *%s\b" % re.escape(name.encode()))


def templates_with(query: Query, spelled: re.Pattern[bytes]) -> list[str]:
    """The names of the template files that match, and of those that include or extend them."""
    paths = [path for path in query.snapshot.ordered if _TEMPLATE.search(path)]
    texts = [(posixpath.basename(p), query.snapshot.source(p).data) for p in query.in_time(paths)]
    found = list(dict.fromkeys(name for name, text in texts if spelled.search(text)))
    for inner in found:
        naming = dict.fromkeys(name for name, text in texts if inner.encode() in text)
        found += [name for name in naming if name not in found]
    return found
