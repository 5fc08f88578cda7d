"""Find the notes' store, and turn its problems into refusals."""

import contextlib
import os
from collections.abc import Iterator

from lodemap_base.errors import Refusal
from lodemap_memory.errors import Rejected, StoreProblem
from lodemap_memory.storage.store import NoteStore


def store_in(home: str) -> NoteStore:
    return NoteStore(os.path.join(home, "data"))


@contextlib.contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except (Rejected, StoreProblem) as problem:
        raise Refusal(str(problem)) from None
