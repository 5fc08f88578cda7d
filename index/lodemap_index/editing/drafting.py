"""Read texts that are not on disk."""

from collections.abc import Callable, Mapping

from lodemap_index.editing.syntax import Syntax
from lodemap_index.errors import Refusal, quoted
from lodemap_index.model.outline import Outline
from lodemap_index.query import Query
from lodemap_index.snapshot import Snapshot


class Desk:
    """The workspace as it is, and as it would be with other texts."""

    def __init__(self, query: Query, query_of: Callable[[Snapshot], Query]) -> None:
        self.query, self._query_of = query, query_of
        self._trees: dict[tuple[str, bytes], Syntax] = {}

    def supposing(self, texts: Mapping[str, bytes]) -> Query:
        snapshot = self.query.snapshot
        buffers = {path: source.data for path, source in snapshot.buffers.items()}
        return self._query_of(snapshot.with_buffers({**buffers, **texts}))

    def outline(self, path: str, text: bytes) -> Outline:
        is_current = text == self.query.snapshot.source(path).data
        outline = (self.query if is_current else self.supposing({path: text})).outline(path)
        if outline.problem.startswith("not parsed"):
            raise Refusal(f"{quoted(path)} is {outline.problem}; edit it as plain text")
        return outline

    def syntax(self, path: str, text: bytes) -> Syntax:
        if (path, text) not in self._trees:
            self.outline(path, text)
            self._trees[path, text] = Syntax(self.query.snapshot.entries[path].dialect, text)
        return self._trees[path, text]
