"""The chunking process: it turns batches of files into their postings."""

import contextlib
import gc
import sys
from typing import NamedTuple

import msgspec

from lodemap_base.framing import read_frame
from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.model.outline import Outline
from lodemap_index.search import side_process
from lodemap_index.search.chunks import Chunk, chunks_of, postings_of

_NICENESS = 5
"""Searches are partial until it is done, so it must not starve on a busy machine."""


class Parsed(NamedTuple):
    """All that a file's chunks are made from."""

    tail: str
    dialect: str
    text: bytes
    surface: bytes

    def chunks(self) -> list[Chunk]:
        clean_doc = BY_DIALECT[self.dialect].clean_doc
        return chunks_of(self.tail, self.text, Outline(self.surface), clean_doc)

    def packed_postings(self) -> bytes:
        return msgspec.msgpack.encode(postings_of(self.chunks(), self.text))


def main() -> None:
    side_process.step_back(_NICENESS)
    gc.disable()  # It makes no cycles.
    with contextlib.suppress(EOFError, OSError):
        while True:
            batch = msgspec.msgpack.decode(read_frame(sys.stdin.buffer), type=list[Parsed])
            side_process.reply([each.packed_postings() for each in batch])


if __name__ == "__main__":
    main()
