"""Terms: a file's calls, strings, literals and annotations, in one form for every language.

Facts keep what types need, and so drop most strings. Frameworks' rules need just those. Terms are
made only for the files that a rule asks for, so a project with no framework never pays for them.
A term knows no meaning: `wiring/code.py` has the resolver say what its name refers to.

    @router.get("/{isbn}", tags=["books"])
    def show(isbn): ...

    function show
      annotation get
        call get:  member get (name router),  text "/{isbn}",  pair tags (list (text "books"))
      parameter isbn
"""

import weakref
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Final, Literal

import msgspec
from msgspec import Struct

TERMS: Final = "+terms"
"""After a dialect, it asks for a body that is the file's terms."""

TermKind = Literal[
    "file",  # statements
    "text",  # a string with no hole; `at` is where its content starts
    "join",  # strings or lists, one after another: `a + b`, or a string with holes
    "constant",  # a number, a truth value or a null, as it is spelled
    "name",
    "member",  # the receiver
    "call",  # the callee, then arguments; also `new`, a typed literal and a JSX element
    "pair",  # the key and the value: a keyword argument, or an entry of a map
    "list",
    "map",  # pairs and spreads
    "pattern",  # in place of a target, or in a parameter: pairs of a key and a target
    "spread",
    "item",  # `base[key]`
    "choice",  # any one of its parts
    "condition",  # in a choice or a list, a part that is none of its values
    "function",  # annotations, parameters, the result's type, then statements
    "class",  # annotations, its bases as types, then statements
    "parameter",  # annotations, its type, then its default
    "assignment",  # the target, annotations, its type, then the value; `text` is the operator
    "annotation",  # a call or a name
    "type",  # the type's name, then its arguments
    "return",
    "loop",  # the variable, what it runs over, then statements
    "block",  # statements that may not run; a language has it if assignments bind no names
    "other",
]
_ATTRIBUTES = ("annotation", "type", "parameter", "pattern")
_NAMED = frozenset(("name", "member", "text", "function", "class", "parameter"))
_LET_GO: Final = object()
_WEIGHT = 260


class Term(Struct, array_like=True, omit_defaults=True, eq=False, gc=False):
    """`text` is a string's content or a name, which starts at `at`. A call has its callee's."""

    kind: TermKind
    start: int
    end: int
    at: int
    text: str = ""
    parts: "tuple[Term, ...]" = ()
    path: str = ""
    _parent: Any = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"{self.kind}({' '.join([repr(self.text), *map(repr, self.parts)])})"

    @property
    def _key(self) -> tuple[int, int, str, str]:
        return self.start, self.end, self.kind, self.path

    @property
    def parent(self) -> "Term | None":
        parent: Term | None = self._parent
        assert parent is not _LET_GO, "a term has outlived its `Terms`"
        return parent

    @property
    def text_end(self) -> int:
        """Where its name, or the content of a string with no escapes, ends."""
        return min(self.end, self.at + len(self.text.encode(errors="replace")))

    def of_kind(self, kind: TermKind) -> "list[Term]":
        return [part for part in self.parts if part.kind == kind]

    @property
    def callee(self) -> "Term":
        """What a call or an annotation calls, or a type names. Any other term is its own."""
        is_headed = self.kind in ("call", "annotation", "type") and self.parts
        if is_headed and self.kind != "call":
            return self.parts[0].callee
        return self.parts[0] if is_headed else self

    @property
    def receiver(self) -> "Term | None":
        """`a` of `a.b` and of `a.b()`."""
        return callee.parts[0] if (callee := self.callee).kind == "member" else None

    @property
    def arguments(self) -> "list[Term]":
        """Those of a call or an annotation that have no keyword."""
        return [part for part in self._given if part.kind != "pair"]

    @property
    def keywords(self) -> "list[Term]":
        """The pairs of a call, an annotation or a map."""
        return [part for part in self._given if part.kind == "pair"]

    @property
    def _given(self) -> "Sequence[Term]":
        if self.kind == "annotation" and self.parts:
            return self.parts[0]._given
        return self.parts[1:] if self.kind == "call" else self.parts if self.kind == "map" else ()

    def keyword(self, *names: str) -> "Term | None":
        return next((pair.value for pair in self.keywords if pair.text in names), None)

    def argument(self, position: int, *keywords: str) -> "Term | None":
        given = self.arguments
        return self.keyword(*keywords) or (given[position] if position < len(given) else None)

    @property
    def value(self) -> "Term | None":
        """Of an assignment, a pair, a `return` or a spread; a parameter's default."""
        parts = self.parts[1:] if self.kind in ("assignment", "pair") else self.parts
        return parts[-1] if parts and parts[-1].kind not in _ATTRIBUTES else None

    @property
    def type(self) -> "Term | None":
        return next(iter(self.of_kind("type")), None)

    @property
    def body(self) -> "list[Term]":
        """The statements, with those of an `if` or a `try` in their places."""
        return [part for part in self.parts if part.kind not in _ATTRIBUTES]

    def enclosing(self, *kinds: TermKind) -> "Term | None":
        above = self.parent
        while above is not None and above.kind not in kinds:
            above = above.parent
        return above

    def walk(self, skipping: Sequence[TermKind] = ()) -> "Iterator[Term]":
        """All that it holds, in order, without looking into some kinds."""
        pending = list(reversed(self.parts))
        while pending:
            yield (term := pending.pop())
            if term.kind not in skipping:
                pending += reversed(term.parts)


class Terms:
    """One file's, arranged for lookup. Whoever keeps one of its terms has to keep this too.

    Terms refer to their parents. There are too many for the cycle collector, so this frees them.
    """

    def __init__(self, path: str, root: Term) -> None:
        self.path, self.root = path, root
        self._by_kind: dict[TermKind, list[Term]] = defaultdict(list)
        self._named: dict[int, Term] = {}
        by_kind, named, pending = self._by_kind, self._named, [self.root]
        while pending:
            term = pending.pop()
            term.path = path
            by_kind[term.kind].append(term)
            if term.kind in _NAMED:
                named[term.at] = term
            if parts := term.parts:
                pending += parts[::-1]
                for part in parts:
                    part._parent = term
        self.weight = _WEIGHT * sum(map(len, by_kind.values()))
        # Unlike `__del__`, this runs only once no weak reference leads here.
        weakref.finalize(self, _let_go, by_kind).atexit = False

    def of_kind(self, kind: TermKind, *names: str) -> list[Term]:
        """In order; with names, only those that have one of them."""
        every = self._by_kind.get(kind, [])
        return [term for term in every if term.text in names] if names else every

    def at(self, offset: int) -> Term | None:
        """The name, member, string, function, class or parameter whose `at` this is."""
        return self._named.get(offset)


def _let_go(by_kind: dict[TermKind, list[Term]]) -> None:
    for terms in by_kind.values():
        for term in terms:
            term._parent = _LET_GO


_DECODER = msgspec.msgpack.Decoder(Term)


def unpack_terms(packed: bytes) -> Term:
    try:
        return _DECODER.decode(zlib.decompress(packed))
    except (msgspec.DecodeError, RecursionError):  # The file could not be parsed.
        return Term("file", 0, 0, 0)


def pack_terms(root: Term) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(root), 1)
