"""A file's facts, packed so that a query decodes only the few entries it touches."""

import threading
import zlib
from array import array
from bisect import bisect_left
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from operator import sub
from typing import Final, Generic, NamedTuple, TypeAlias, TypeVar
from weakref import ref

import msgspec
from msgspec import Raw, Struct
from msgspec.msgpack import Decoder

from lodemap_index.model.declarations import MODULE_BINDING, MODULE_SCOPE, Binding, Scope, Surface
from lodemap_index.model.exprs import NONE, Expr
from lodemap_index.model.regions import RegionKind, Regions, Span
from lodemap_index.model.syntax_errors import SyntaxFault

T = TypeVar("T")
_Places: TypeAlias = "tuple[array[int], array[int], int]"

IMPRINTS: Final = "+imprints"
"""After a dialect, it asks for a body that is the list of `syntax/imprints.py`."""
COMPILED: Final = "+compiled"
"""It asks for a list with the line and the message of the error that `error_in` finds, if any."""
_GROWTH: Final = 2
_MOST_INFLATED = 40_000_000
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
    WIRING: Final = 6  # A name that a framework reads: in a string, a template or a setting.
    REQUEST: Final = 7  # A URL, or a route's name, that leads to a handler.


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
    regions: dict[str, bytes] = {}
    generated: list[int] = []
    faults: list[SyntaxFault] = []


class _Named(Struct, array_like=True, gc=False):
    """The first field of a `Symbol`."""

    name: str


class _Names(Struct, array_like=True, gc=False):
    """A `Surface`, read only as far as each symbol's name."""

    symbols: list[_Named]
    problem: str = ""
    extended: list[str] = []


class _Stored:
    """A body, which is inflated again if it is needed after it was let go."""

    __slots__ = ("__weakref__", "_packed", "body", "size")

    def __init__(self, packed: bytes) -> None:
        self._packed, self.size = packed, 0
        self.body: Body | None = None

    def inflated(self) -> Body:
        if (body := self.body) is None:
            data = zlib.decompress(self._packed)
            self.body, self.size = (body := _BODY.decode(data)), len(data)
            _INFLATED.add(self)
        return body


class _Inflated:
    """Lets go of the bodies that were inflated longest ago.

    A wide search holds the facts of thousands of files, and has done with most of them.
    """

    def __init__(self) -> None:
        self._bodies: deque[tuple[ref[_Stored], int]] = deque()
        self._size = 0
        self._lock = threading.Lock()

    def add(self, stored: _Stored) -> None:
        with self._lock:
            self._bodies.append((ref(stored), stored.size))
            self._size += stored.size
            while self._size > _MOST_INFLATED and len(self._bodies) > 1:
                oldest, size = self._bodies.popleft()
                self._size -= size
                if (alive := oldest()) is not None:
                    alive.body = None


class Table(Generic[T]):
    """A list that is decoded a page at a time."""

    __slots__ = ("_decoder", "_field", "_pages", "_stored")

    def __init__(self, stored: _Stored, field: str, decoder: Decoder[list[T]]) -> None:
        self._stored, self._field, self._decoder = stored, field, decoder
        self._pages: list[list[T] | None] = [None] * len(getattr(stored.inflated(), field))

    def forget(self) -> None:
        self._pages = [None] * len(self._pages)

    def __iter__(self) -> Iterator[T]:
        for number in range(len(self._pages)):
            packed = getattr(self._stored.inflated(), self._field)[number]
            yield from self._pages[number] or self._decoder.decode(packed)

    def __getitem__(self, index: int) -> T:
        number = index >> _PAGE_BITS
        page = self._pages[number]
        if page is None:
            packed = getattr(self._stored.inflated(), self._field)[number]
            page = self._pages[number] = self._decoder.decode(packed)
        return page[index & (_PAGE - 1)]


_INFLATED = _Inflated()
_BODY = Decoder(Body)
_SURFACE = Decoder(Surface)
_NAMES = Decoder(_Names)
_EXPRS = Decoder(list[Expr])
_BINDINGS = Decoder(list[Binding])
_SCOPES = Decoder(list[Scope])


class Facts:
    """The scopes, bindings, expressions and sites of one file."""

    def __init__(self, packed: bytes) -> None:
        self._stored = stored = _Stored(packed)
        body = stored.inflated()
        self.weight = _GROWTH * stored.size
        """Roughly the bytes that it takes before any page is decoded."""
        self.exprs = Table(stored, "exprs", _EXPRS)
        self.bindings = Table(stored, "bindings", _BINDINGS)
        self.scopes = Table(stored, "scopes", _SCOPES)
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
        self.generated = body.generated
        self.faults = body.faults
        """Its syntax errors, in order."""
        self._by_place: _Places | None = None

    def drop_decoded_pages(self) -> None:
        self._stored.body = self._by_place = None
        for table in self.exprs, self.bindings, self.scopes:
            table.forget()

    @property
    def packed_sites(self) -> dict[str, bytes]:
        """For a name, four numbers for each `Site`."""
        return self._stored.inflated().sites

    def sites(self, name: str) -> Iterator[Site]:
        numbers = iter(memoryview(self.packed_sites.get(name, b"")).cast("i"))
        return map(Site, numbers, numbers, numbers, numbers)

    @property
    def names(self) -> Collection[str]:
        """Those that have sites."""
        return self.packed_sites.keys()

    def regions(self, kind: RegionKind) -> Regions:
        return Regions(self._stored.inflated().regions.get(kind, b""))

    def prose_around(self, offset: int) -> Span | None:
        """The comment or the string that holds an offset."""
        return self.regions("comment").around(offset) or self.regions("string").around(offset)

    def has_sites(self, name: str) -> bool:
        return name in self.packed_sites

    def sites_between(self, start: int, end: int) -> list[Site]:
        return sorted(self._starting(start, end))

    def sites_at(self, offset: int) -> list[Site]:
        """The sites that touch an offset, those that contain it first."""
        near = self._starting(offset - self._in_order()[2], offset + 1)
        return sorted([s for s in near if offset <= s.end], key=lambda site: site.end == offset)

    def _starting(self, start: int, end: int) -> Iterator[Site]:
        rows, order, _ = self._in_order()
        first, last = (bisect_left(order, at, key=rows.__getitem__) for at in (start, end))
        return (Site._make(rows[row : row + 4]) for row in order[first:last])

    def _in_order(self) -> _Places:
        """Every site, where each is among those by its start, and the length of the longest."""
        if (known := self._by_place) is None:
            rows = array("i", b"".join(self.packed_sites.values()))
            order = array("i", sorted(range(0, len(rows), 4), key=rows.__getitem__))
            self._by_place = known = rows, order, max(map(sub, rows[1::4], rows[::4]), default=0)
        return known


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


def unpack_names(packed: bytes) -> tuple[list[str], str, list[str]]:
    """Of a surface: its symbols' names, its problem, and the types that it extends."""
    found = _NAMES.decode(zlib.decompress(packed))
    return [symbol.name for symbol in found.symbols], found.problem, found.extended


def unpack_surface(packed: bytes) -> Surface:
    return _SURFACE.decode(zlib.decompress(packed))
