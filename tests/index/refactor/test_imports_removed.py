"""What is left when names go. Each case is a path, the local names or modules, and a diff."""

import pytest

from lodemap_index.refactor.imports import remove_imports, rewritten, statements_in
from tests.support.imports import cases_in, revision_of, sides  # noqa: F401


@pytest.mark.parametrize(("path", "names", "diff"), cases_in(__file__, "removed_imports"))
def test_names_are_removed(revision_of, path, names, diff):  # noqa: F811
    before, after = sides(diff)
    revision = revision_of({path: before})
    remove_imports(revision, [path], lambda _, s, n: (n.local or s.module) in names.split())
    assert revision.text(path).decode() == after
    assert not revision.overlay.problem(path)


def test_a_nested_statement_is_rewritten_in_place(revision_of):  # noqa: F811
    revision = revision_of({"a.py": "def f():\n    from m import a, b as c, d  # why\n"})
    (statement,) = statements_in(revision.overlay, "a.py")
    splice = rewritten(revision.overlay, "a.py", statement, statement.names[1:2])
    assert splice == (statement.start, statement.end, b"from m import b as c")
    assert not statement.is_top_level
