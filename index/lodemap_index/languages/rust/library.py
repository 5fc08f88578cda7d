"""Lower an installed crate's file, which needs more than one of ours.

Others see only what is `pub`. Of twins under different conditions, the usual one counts. And much
is declared by macros, which are expanded here. In the workspace they are not, as a name that
stands for many declarations could not be renamed.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import accumulate, islice, pairwise
from typing import Any

from tree_sitter import Node

from lodemap_index.languages.rules import word_set
from lodemap_index.languages.rust import conditions, expansion, macros, masks, paths
from lodemap_index.languages.rust.fragments import parsed
from lodemap_index.languages.rust.known_macros import KNOWN
from lodemap_index.languages.rust.modules import AT_PATH, EXPORTED_MACROS
from lodemap_index.languages.rust.standard import UNIMPORTED
from lodemap_index.languages.rust.state import RustWalker
from lodemap_index.lowering.comments import comment_before
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import (
    MODULE_BINDING,
    MODULE_SCOPE,
    PUBLIC,
    Binding,
    Flag,
    Scope,
    SymbolKind,
)
from lodemap_index.model.exprs import NONE, OTHER, TYPE, VALUE, Declared

Handler = Callable[[Any, Node], int]

_ITEMS = word_set(
    "const_item enum_item extern_crate_declaration foreign_mod_item function_item"
    " function_signature_item impl_item macro_definition macro_invocation mod_item static_item"
    " struct_item trait_item type_item union_item use_declaration"
)
_DECLARES = re.compile(rb"\b(?:pub|impl|struct|enum|fn)\b|\$vis|\w!")
_HAS_METHODS = re.compile(rb"\n {8}pub (?:const )?fn \w+\(self")
_DERIVE = re.compile(rb"#\[proc_macro_derive\(\s*(\w+)")
_TYPE = re.compile(r"[A-Z]\w*[a-z]")
_PUBLIC = re.compile(rb"pub\s+[^\s(]")
_INCLUDED = re.compile(r'\("([^"]+\.rs)"\)')
_CHOICES = ("cfg_if", "cfg_select", "cfg_match")
_SHOWN: dict[str, SymbolKind] = {
    "class": "struct",
    "enum": "enum",
    "function": "function",
    "method": "method",
    "constant": "constant",
    "type": "type",
}
_MOST_TOKENS = 60_000
_DEEPEST = 4


class LibraryWalker(RustWalker):
    is_library = True

    def __init__(self, data: bytes, handlers: Mapping[str, Handler], contextual: Any) -> None:
        super().__init__(data, handlers, contextual)
        self.unusual: set[int] = set()
        """The bindings that an ordinary build lacks."""
        self.unusual_stars: set[int] = set()
        self.public_stars: dict[int, int] = {}
        """For the star of a `pub use`, what it passes on to other crates."""
        self.rules: dict[str, tuple[int, int]] = {}
        """Where the rules of each macro of the file are."""
        self.named_to_macros: list[Node] = []
        """The first type that each macro of another file is given."""
        self.tokens_left, self.depth = _MOST_TOKENS, 0

    def visit(self, node: Node | None) -> int:
        if node is None or self.frame.function != NONE or node.type not in _ITEMS:
            is_skipped = self.depth and node is not None and node.type == "block"
            return NONE if is_skipped else super().visit(node)
        attributes = "".join(map(self.text, self.attributes(node)))
        if node.type == "mod_item" and "#[cfg(test)]" in attributes:
            return NONE
        first, home = len(self.bindings), self.frame.home
        stars = self.scopes[self.scope].stars
        with self.under(conditions.is_built(attributes)):
            lower = _invocation if node.type == "macro_invocation" else RustWalker.visit
            lower(self, node)
        if node.type != "macro_invocation":
            self._note_visibility(node, attributes, home, first)
        if node.type == "use_declaration" and _is_public(self, node):
            added = [star for star in self.scopes[self.scope].stars if star not in stars]
            self.public_stars.update({star: self.public_part(star) for star in added})
        elif node.type == "macro_definition":
            _definition(self, node, first)
        elif "#[proc_macro" in attributes and first < len(self.bindings):
            _procedural(self, node, first)
        return NONE

    @contextmanager
    def under(self, is_built: bool) -> Iterator[None]:
        first, stars = len(self.bindings), self.scopes[self.scope].stars
        yield
        if not is_built:
            self.unusual.update(range(first, len(self.bindings)))
            self.unusual_stars.update(set(self.scopes[self.scope].stars) - set(stars))

    def _note_visibility(self, node: Node, attributes: str, home: int, first: int) -> None:
        owner = self.bindings[self.frame.owner] if self.frame.owner != NONE else None
        is_traits = owner and not owner.flags & Flag.PART
        if not (is_traits or _is_public(self, node) or "macro_export" in attributes):
            for binding in self.bindings[first:]:
                binding.flags |= Flag.FILE_ONLY if binding.scope == home else 0

    def finish(self) -> None:
        self._declare_the_unexplained()
        for scope in self.scopes:
            scope.stars = tuple(sorted(scope.stars, key=lambda n: n not in self.unusual_stars))
            for name, numbers in scope.names.items() if self.unusual else ():
                usual = [self.bindings[n].space for n in numbers if n not in self.unusual]
                scope.names[name] = [
                    n
                    for n in numbers
                    if n not in self.unusual or not any(self.bindings[n].space & s for s in usual)
                ]
        inline = [each.members for each in self.bindings if each.kind == "namespace"]
        for number in [MODULE_SCOPE, *(each for each in inline if each != NONE)]:
            self._add_public_part(number)
        names, stars = self.scopes[MODULE_SCOPE].names, self.scopes[MODULE_SCOPE].stars
        # A crate's macros are members of its root, though no names in scope there.
        exported = self.module(EXPORTED_MACROS)
        self.exports = self.open_scope(
            Scope("module", NONE, names, MODULE_BINDING, (exported, *stars))
        )
        passed_on = [self.optional(s, EXPORTED_MACROS) for s in stars if s in self.public_stars]
        for macros_of_crate in exported, *passed_on:
            self.bind(Binding(EXPORTED_MACROS, "alias", MODULE_SCOPE, 0, 0, macros_of_crate))

    def _declare_the_unexplained(self) -> None:
        """In `new_id!(HostId)`, a type that nothing else brings into scope is the macro's own."""
        scope = self.scopes[MODULE_SCOPE]
        for node in () if scope.stars else self.named_to_macros:
            if (name := self.text(node)) not in scope.names and name not in UNIMPORTED:
                index = self.declare(node, "class", MODULE_SCOPE)
                self.bindings[index].space = TYPE | VALUE
                self.members_of(index)
                _show_line(self, index)

    def _add_public_part(self, number: int) -> None:
        names = {
            name: public
            for name, numbers in self.scopes[number].names.items()
            if (public := [n for n in numbers if not self.bindings[n].flags & Flag.FILE_ONLY])
        }
        index = self.bind(Binding(PUBLIC, "namespace", number, 0, 0, space=TYPE))
        stars = [self.public_stars[s] for s in self.scopes[number].stars if s in self.public_stars]
        part = Scope("members", NONE, names, index, tuple(stars))
        self.bindings[index].members = self.open_scope(part)


def _is_public(w: RustWalker, node: Node) -> bool:
    return bool(_PUBLIC.match(w.data, node.start_byte))


def _procedural(w: LibraryWalker, node: Node, index: int) -> None:
    """A function that is a macro, under its own name or that of a derive."""
    w.bindings[index].space |= OTHER
    if found := _DERIVE.search(w.data, w.extent_start(node), node.start_byte):
        w.bind(Binding(found[1].decode(), "macro", w.frame.home, *found.span(1), space=OTHER))


def _definition(w: LibraryWalker, node: Node, index: int) -> None:
    """Other files cannot expand a macro. But the methods that it adds to an `impl` are plain."""
    w.rules[w.bindings[index].name] = w.bindings[index].end, node.end_byte
    rules = [rule.child_by_field_name("right") for rule in parts(node)]
    if (body := next(filter(None, rules), None)) and _HAS_METHODS.search(w.data, *body.byte_range):
        start, end = body.start_byte + 1, body.end_byte - 1
        text = masks.without_nightly_syntax(w.data[start:end]).replace(b"$", b"_")
        holder = w.anonymous("interface", node)
        w.bindings[index].value, w.bindings[holder].symbol = (
            w.add(Declared(holder)),
            w.bindings[index].symbol,
        )
        with w.type_body(holder, implicit=False), _deeper(w):
            w.statements(parts(parsed(start, text)))
        w.bindings[holder].symbol = NONE


def _invocation(w: LibraryWalker, node: Node) -> None:
    name, tree = w.text(paths.last_name(node.children[0])), node.children[-1]
    macro = macros.named(w, node.children[0])
    start, end = w.rules.get(name, (0, 0))
    if name == "include" and (found := _INCLUDED.fullmatch(w.text(tree))):
        w.see(included := w.module(AT_PATH + found[1]))
        w.public_stars[included] = w.public_part(included)
        return
    if name in _CHOICES:
        _choices(w, tree)
        return
    with w.under(conditions.wraps_what_is_built(name, w.data[start:end].decode(errors="replace"))):
        if _as_items(w, tree):
            return
    if name in KNOWN:
        _expand(w, KNOWN[name], tree)
    elif _DECLARES.search(w.data, start, end):
        braces = expansion.tokens_of(w.data, start, end)
        _expand(w, braces[0].inside if braces else (), tree)
    elif w.frame.owner != NONE:
        w.scopes[w.frame.home].stars += (macro,)
    elif w.frame.home == MODULE_SCOPE and not w.depth:
        w.named_to_macros += islice(_types_among(w, tree), 1)


def _types_among(w: LibraryWalker, tree: Node) -> Iterator[Node]:
    for before, token in pairwise(tree.children):
        if token.type == "token_tree" and before.type != "#":
            yield from _types_among(w, token)
        elif token.type == "identifier" and before.type != "::" and _TYPE.match(w.text(token)):
            yield token


def _as_items(w: LibraryWalker, tree: Node) -> bool:
    inside = w.data[tree.start_byte + 1 : tree.end_byte - 1].replace(b"static ref ", b"static     ")
    root = parsed(tree.start_byte + 1, masks.without_nightly_syntax(inside))
    items = [part for part in parts(root) if "attribute" not in part.type]
    is_item = [(part.children[0] if "statement" in part.type else part).type for part in items]
    if root.has_error or not is_item or not all(t in _ITEMS or t == ";" for t in is_item):
        return False
    w.statements(parts(root))
    return True


def _choices(w: LibraryWalker, tree: Node) -> None:
    """`if #[cfg(a)] {..} else {..}`, or `a => {..} _ => {..}`."""
    start, is_taken = tree.start_byte + 1, False
    for branch in tree.children[1:]:
        if branch.type == "token_tree" and has_token(branch, "{"):
            head = re.sub(r"//.*", "", w.data[start : branch.start_byte].decode(errors="replace"))
            is_built = conditions.holds(head) if "=>" in head else conditions.is_built(head)
            with w.under(is_built and not is_taken):
                _as_items(w, branch)
            start, is_taken = branch.end_byte, is_taken or is_built


def _expand(w: LibraryWalker, rules: expansion.Tokens, tree: Node) -> None:
    """Lower an expansion as if it followed the file, then move its names to their origins."""
    if w.depth >= _DEEPEST or w.tokens_left <= 0:
        return
    given = expansion.tokens_of(w.data, tree.start_byte + 1, tree.end_byte - 1)
    tokens = list(islice(expansion.expanded(rules, given), w.tokens_left))
    w.tokens_left -= len(tokens)
    # Signs that touched, as in `==`, have to go on touching.
    texts = [
        token.text + b" " * (after.at != token.at + len(token.text) or token.text[-1:].isalnum())
        for token, after in zip(tokens, [*tokens[1:], *tokens[:1]], strict=True)
    ]
    data, first, text = w.data, len(w.bindings), b"".join(texts).replace(b"[const]", b"       ")
    starts = list(accumulate(map(len, texts), initial=len(data)))
    w.data = data + text
    try:
        with _deeper(w):
            root = parsed(len(data), re.sub(rb"const(?= \S+ (<[^{]*> )?for )", b"     ", text))
            w.again(lambda w, node: w.statements(parts(node)), root)
    finally:
        w.data = data
        for binding in w.bindings[first:]:
            if binding.at >= len(data):
                token = tokens[min(bisect_right(starts, binding.at), len(tokens)) - 1]
                at = tree.start_byte if token.at < 0 else token.at
                binding.at, binding.end = at, at + min(len(token.text), binding.end - binding.at)
        w.rules = {name: span for name, span in w.rules.items() if span[1] <= len(data)}
    given_names = {b.at: n for n, b in enumerate(w.bindings[first:], first) if b.kind in _SHOWN}
    for at, index in sorted(given_names.items()) if not w.depth else ():
        if tree.start_byte < at < tree.end_byte and w.bindings[index].name:
            _show_line(w, index)


def _show_line(w: LibraryWalker, index: int) -> None:
    """A name that a macro declares is shown by the line on which the macro is given it."""
    binding = w.bindings[index]
    start, end = w.data.rfind(b"\n", 0, binding.at) + 1, w.data.find(b"\n", binding.at)
    line = w.data[start : len(w.data) if end < 0 else end]
    extent = start + len(line) - len(line.lstrip()), start + len(line)
    number = w.show(index, _SHOWN[binding.kind], extent, extent, comment_before(w.data, extent[0]))
    owner = w.scopes[binding.scope].owner
    if w.frame.owner == NONE and owner != NONE and w.bindings[owner].kind != "namespace":
        w.symbols[number].owner = w.bindings[owner].name


@contextmanager
def _deeper(w: LibraryWalker) -> Iterator[None]:
    w.depth += 1
    try:
        yield
    finally:
        w.depth -= 1
