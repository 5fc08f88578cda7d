"""A file's facts, packed so that a query decodes only the few entries it touches."""

import zlib
from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Final, Generic, NamedTuple, TypeVar

import msgspec
from msgspec import Raw, Struct
from msgspec.msgpack import Decoder

from lodemap_index.model.declarations import MODULE_BINDING, MODULE_SCOPE, Binding, Scope, Surface
from lodemap_index.model.exprs import NONE, Expr

T = TypeVar("T")

IMPRINTS: Final = "+imprints"
"""After a dialect, it asks for a body that is the list of `extraction/imprints.py`."""
_GROWTH: Final = 2
_PAGE_BITS: Final = 4
_PAGE: Final = 1 << _PAGE_BITS


class Role:
    """How a site uses its name."""

    READ: Final = 0
    WRITE: Final = 1
    CALL: Final = 2
    IMPORT: Final = 3
    KEY: Final = 4  # A keyword argument, or a literal's key.
    DECLARE: Final = 5
    WIRING: Final = 6  # A type's name in a configuration file.


class Site(NamedTuple):
    """An occurrence of a name. `node` is a binding for a declaration, else an expression."""

    start: int
    end: int
    node: int
    role: int


class Packed(NamedTuple):
    """Facts as workers send them and the cache keeps them."""

    surface: bytes
    body: bytes


class Body(Struct, array_like=True, gc=False):
    """The stored form of everything but the surface."""

    exprs: list[Raw]
    bindings: list[Raw]
    scopes: list[Raw]
    sites: dict[str, bytes]
    renames: dict[str, list[int]]
    exports: int
    public: list[str] | None
    shared: dict[str, int]
    derived: list[int]
    extensions: list[int] = []


class Table(Generic[T]):
    """A list that is decoded a page at a time."""

    __slots__ = ("_decoder", "_packed", "_pages")

    def __init__(self, packed: list[Raw], decoder: Decoder[list[T]]) -> None:
        self._packed, self._decoder = packed, decoder
        self._pages: list[list[T] | None] = [None] * len(packed)

    def forget(self) -> None:
        self._pages = [None] * len(self._packed)

    def __getitem__(self, index: int) -> T:
        number = index >> _PAGE_BITS
        page = self._pages[number]
        if page is None:
            page = self._pages[number] = self._decoder.decode(self._packed[number])
        return page[index & (_PAGE - 1)]


_BODY = Decoder(Body)
_SURFACE = Decoder(Surface)
_EXPRS = Decoder(list[Expr])
_BINDINGS = Decoder(list[Binding])
_SCOPES = Decoder(list[Scope])


class Facts:
    """The scopes, bindings, expressions and sites of one file."""

    def __init__(self, packed: bytes) -> None:
        data = zlib.decompress(packed)
        body = _BODY.decode(data)
        self.weight = _GROWTH * len(data)
        """Roughly the bytes that it takes before any page is decoded."""
        self.exprs = Table(body.exprs, _EXPRS)
        self.bindings = Table(body.bindings, _BINDINGS)
        self.scopes = Table(body.scopes, _SCOPES)
        self.renames = body.renames
        """For a name, the aliases that give it another."""
        self.exports = body.exports
        """The scope that importers see."""
        self.public = body.public
        """The names that a star import takes, where the file lists them."""
        self.shared = body.shared
        """For a merge key, the scope that this file adds to it."""
        self.derived = body.derived
        """The classes that have bases."""
        self.extensions = body.extensions
        self._sites = body.sites
        self._by_place: tuple[array[int], int] | None = None

    def sites(self, name: str) -> Iterator[Site]:
        numbers = iter(memoryview(self._sites.get(name, b"")).cast("i"))
        return map(Site, numbers, numbers, numbers, numbers)

    @property
    def names(self) -> Collection[str]:
        """Those that have sites."""
        return self._sites.keys()

    def has_sites(self, name: str) -> bool:
        return name in self._sites

    def sites_between(self, start: int, end: int) -> list[Site]:
        return sorted(self._starting(start, end))

    def sites_at(self, offset: int) -> list[Site]:
        """The sites that touch an offset, those that contain it first."""
        near = self._starting(offset - self._in_order()[1], offset + 1)
        return sorted([s for s in near if offset <= s.end], key=lambda site: site.end == offset)

    def _starting(self, start: int, end: int) -> Iterator[Site]:
        rows = self._in_order()[0]
        first, last = (
            bisect_left(range(0, len(rows), 4), at, key=rows.__getitem__) for at in (start, end)
        )
        numbers = iter(rows[4 * first : 4 * last])
        return map(Site, numbers, numbers, numbers, numbers)

    def _in_order(self) -> "tuple[array[int], int]":
        """Every site by its start, and the length of the longest."""
        if self._by_place is None:
            numbers = iter(memoryview(b"".join(self._sites.values())).cast("i"))
            rows = sorted(zip(numbers, numbers, numbers, numbers, strict=True), key=itemgetter(0))
            longest = max([row[1] - row[0] for row in rows], default=0)
            self._by_place = array("i", chain.from_iterable(rows)), longest
        return self._by_place


def paginate(entries: Sequence[Struct]) -> list[Raw]:
    encode = msgspec.msgpack.encode
    return [Raw(encode(entries[i : i + _PAGE])) for i in range(0, len(entries), _PAGE)]


def pack_sites(sites: dict[str, list[int]]) -> dict[str, bytes]:
    return {name: array("i", numbers).tobytes() for name, numbers in sites.items()}


def pack(surface: Surface, body: Body) -> Packed:
    encode = msgspec.msgpack.encode
    return Packed(zlib.compress(encode(surface), 1), zlib.compress(encode(body), 1))


def blank(problem: str = "") -> Packed:
    """The facts of a module that declares nothing, or that could not be read."""
    bindings = paginate([Binding("", "module", NONE, 0, 0)])
    scopes = paginate([Scope("module", NONE, {}, MODULE_BINDING)])
    return pack(
        Surface([], problem), Body([], bindings, scopes, {}, {}, MODULE_SCOPE, None, {}, [])
    )


def unpack_surface(packed: bytes) -> Surface:
    return _SURFACE.decode(zlib.decompress(packed))
