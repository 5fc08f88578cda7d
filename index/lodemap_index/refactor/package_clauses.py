"""Tell when an edit gives a file another package, and with that all that the file declares."""

import re

from lodemap_index.db.query import Query

_CLAUSE = re.compile(rb"(?m)^[ \t]*(?:package|namespace)[ \t]+([\w.\\\x80-\xff]+)")


def clause_of(query: Query, path: str) -> re.Match[bytes] | None:
    """A file's first. Its group is the package's name."""
    language = query.snapshot.language(path) if path in query.snapshot.entries else None
    if language is None or not language.semantics.uses_without_imports:
        return None
    comments = query.unit(path).facts.regions("comment")
    found = _CLAUSE.finditer(query.source(path).data)
    return next((each for each in found if not comments.around(each.start(1))), None)


def changed_clause(
    before: Query, after: Query, path: str
) -> tuple[re.Match[bytes], re.Match[bytes]] | None:
    old, new = clause_of(before, path), clause_of(after, path)
    return (old, new) if old and new and old[1] != new[1] else None
