"""Cut a file into chunks: each function and type, and what is left of the file."""

import hashlib
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from msgspec import Struct

from lodemap_index.files.generated import looks_generated
from lodemap_index.model.declarations import CLASS_KINDS, DATA_KINDS, FUNCTION_KINDS
from lodemap_index.model.exprs import NONE
from lodemap_index.model.outline import Outline
from lodemap_index.search.terms import FILLER, IDENTIFIER, hash_of, spelled_out, terms_in, terms_of

KEY_BYTES = 12
_NAME_WEIGHT = 3
_LONGEST_TEXT = 20_000
_LONGEST_DOC = 360
_MOST_WORDS = 72
_BOILERPLATE = re.compile(
    rb"(?mi)^(?:import|from|use|using|package|#include|require)\b.*|^.*\b(?:copyright|licen[sc]e[ds]?|warrant\w+)\b.*"
)
_USE = re.compile(r"(?<=\.)[^\W\d]\w*|\b[^\W\d]\w*(?=\()|\b[A-Z]\w*[a-z]\w*")
"""A member, a call or a type, in any language and in prose."""


class Kind(IntEnum):
    REST = 0
    FUNCTION = 1
    TYPE = 2
    OTHER = 3


_KINDS = {
    **dict.fromkeys([*FUNCTION_KINDS, "constructor", "test"], Kind.FUNCTION),
    **dict.fromkeys([*CLASS_KINDS, "struct", "type"], Kind.TYPE),
}


class Chunk(NamedTuple):
    symbol: int
    """NONE for what is left of the file."""
    kind: Kind
    name: str
    doc: str
    text: str
    """Without the chunks inside it, but with their names."""

    @property
    def summary(self) -> str:
        """What is embedded: the model was trained on prose, and reads little of it."""
        lead = f"{' '.join(spelled_out(self.name))}: {' '.join(self.doc.split())[:_LONGEST_DOC]}"
        said = {*FILLER, *spelled_out(lead)}
        rest = [w for w in dict.fromkeys(spelled_out(self.text[:4000])) if w not in said and w[1:]]
        return " ".join([lead, *rest[: max(12, _MOST_WORDS - len(lead.split()))]])


class Postings(Struct, array_like=True, gc=False):
    """A file's chunks as packed arrays. Each chunk has `widths[n]` of the terms and counts."""

    symbols: bytes
    widths: bytes
    terms: bytes
    counts: bytes
    keys: bytes
    """Of each chunk's summary, under which its vector is cached."""
    kinds: bytes
    names: bytes
    owners: bytes
    """The hash of the name of the type or function that each is declared in, or 0."""
    use_widths: bytes
    uses: bytes
    """The hashes of the names that each seems to use."""
    is_generated: bool


def tail_of(path: str) -> str:
    """The part of a path that says what a file is about."""
    return " ".join(path.rpartition(".")[0].split("/")[-2:]) or path


def chunks_of(
    tail: str, text: bytes, outline: Outline, clean_doc: Callable[[str], str]
) -> list[Chunk]:
    inside: dict[int, list[int]] = defaultdict(list)
    holders = {NONE}
    for number, symbol in enumerate(outline.symbols):
        is_small = symbol.kind in DATA_KINDS and (
            symbol.parent != NONE or symbol.end_line - symbol.line < 3
        )
        if symbol.parent in holders and not is_small:
            inside[symbol.parent].append(number)
            if symbol.kind not in FUNCTION_KINDS or symbol.end_line - symbol.line > 150:
                holders.add(number)

    def own_text(number: int, start: int, end: int) -> bytes:
        pieces: list[bytes] = []
        for child in sorted(
            (outline.symbols[n] for n in inside.get(number, ())), key=lambda s: s.start
        ):
            above = child.doc[0] if child.doc and child.doc[0] < child.start else child.start
            pieces += text[start : max(start, above)], child.name.encode()
            start = max(start, child.end)
        return b" ".join([*pieces, text[start:end]])[:_LONGEST_TEXT]

    rest = _BOILERPLATE.sub(b"", own_text(NONE, 0, len(text)))
    found = [Chunk(NONE, Kind.REST, tail, "", rest.decode(errors="ignore"))]
    for number in sorted(n for numbers in inside.values() for n in numbers):
        symbol = outline.symbols[number]
        start, end = symbol.doc or (0, 0)
        body = own_text(
            number, min(start, symbol.start) if symbol.doc else symbol.start, symbol.end
        )
        doc = clean_doc(text[start:end].decode(errors="ignore")) if symbol.doc else ""
        kind, name = _KINDS.get(symbol.kind, Kind.OTHER), outline.qualified(symbol)
        found.append(Chunk(number, kind, name, doc, body.decode(errors="ignore")))
    return found


def key_of(summary: str) -> bytes:
    return hashlib.sha256(summary.encode(errors="replace")).digest()[:KEY_BYTES]


def postings_of(chunks: list[Chunk], text: bytes) -> Postings:
    widths, terms, counts = array("i"), array("I"), array("B")
    names, owners, use_widths, uses = array("I"), array("I"), array("i"), array("I")
    for chunk in chunks:
        owner, _, name = chunk.name.rpartition(".") if chunk.kind != Kind.REST else ("", "", "")
        found = Counter(terms_in(chunk.name) + terms_in(name or chunk.name) * (_NAME_WEIGHT - 1))
        for identifier, count in Counter(IDENTIFIER.findall(chunk.text)).items():
            for term in terms_of(identifier):
                found[term] += count
        widths.append(len(found))
        terms.extend(found)
        counts.extend([min(count, 255) for count in found.values()])
        names.append(hash_of(name))
        owners.append(hash_of(owner.rpartition(".")[2]))
        used = sorted(set(_USE.findall(chunk.text)) - {name})
        use_widths.append(len(used))
        uses.extend(map(hash_of, used))
    return Postings(
        symbols=array("i", [chunk.symbol for chunk in chunks]).tobytes(),
        widths=widths.tobytes(),
        terms=terms.tobytes(),
        counts=counts.tobytes(),
        keys=b"".join(key_of(chunk.summary) for chunk in chunks),
        kinds=bytes(chunk.kind for chunk in chunks),
        names=names.tobytes(),
        owners=owners.tobytes(),
        use_widths=use_widths.tobytes(),
        uses=uses.tobytes(),
        is_generated=looks_generated(text),
    )
