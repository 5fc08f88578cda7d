"""`Overlay`: query the workspace as it would be with other texts in some files."""

from collections.abc import Callable, Collection, Mapping

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.db.snapshot import Snapshot
from lodemap_index.files.text.notebook import NotebookSource
from lodemap_index.languages.rules import EditRules
from lodemap_index.model.outline import Outline
from lodemap_index.refactor.notebook_cells import saved_with
from lodemap_index.syntax.tree import SyntaxTree


def edit_rules_of(query: Query, path: str) -> EditRules:
    language = query.snapshot.language(path)
    return language.edit_rules if language else EditRules()


class Overlay:
    """The workspace as it is, and as it would be with other texts."""

    def __init__(self, query: Query, query_of: Callable[[Snapshot], Query]) -> None:
        self.query, self._query_of = query, query_of
        self._last = query
        self._trees: dict[tuple[str, bytes], SyntaxTree] = {}
        self._problems: dict[str, str] = {}

    def supposing(
        self,
        texts: Mapping[str, bytes],
        deleted: Collection[str] = (),
        moves: Mapping[str, str] = {},
    ) -> Query:
        """A text may be that of a new file. A file that moves has its text under the new path."""
        snapshot, origins = self.query.snapshot, {new: old for old, new in moves.items()}
        gone = {*deleted, *moves}
        buffers = {p: source.saved for p, source in snapshot.buffers.items() if p not in gone}
        for path, text in texts.items():
            origin = origins.get(path, "" if path in gone else path)
            source = snapshot.source(origin) if origin in snapshot.entries else None
            if isinstance(source, NotebookSource):
                text = saved_with(path, source, text).text
            buffers[path] = text
        self._last = self._query_of(snapshot.with_buffers(buffers, gone))
        return self._last

    def over(self, query: Query) -> "Overlay":
        """One that starts from what this one has supposed."""
        other = Overlay(query, self._query_of)
        other._trees = self._trees
        return other

    def outline(self, path: str, text: bytes) -> Outline:
        known = (
            query
            for query in (self.query, self._last)
            if path in query.snapshot.entries and query.snapshot.source(path).data == text
        )
        outline = (next(known, None) or self.supposing({path: text})).outline(path)
        if outline.problem.startswith("not parsed"):
            raise Refusal(f"{quoted(path)} is {outline.problem}; edit it as plain text")
        return outline

    def problem(self, path: str) -> str:
        """A syntax error in a file as it is, by the grammar or by the language's own check."""
        if path not in self._problems:
            problem = self.query.outline(path).problem
            error_in = edit_rules_of(self.query, path).error_in
            source = self.query.source(path)
            if not problem and (error := error_in(source.data)):
                problem = f"syntax error at line {source.line_in_file(error[0])}"
            self._problems[path] = problem
        return self._problems[path]

    def syntax(self, path: str, text: bytes) -> SyntaxTree:
        if (path, text) not in self._trees:
            self.outline(path, text)
            self._trees[path, text] = SyntaxTree(self.query.snapshot.entries[path].dialect, text)
        return self._trees[path, text]
