"""Where an import goes, and how it is spelled. Each case is a path, what is added, and a diff."""

import pytest

from lodemap_index.refactor.imports import add_imports
from tests.support.imports import cases_in, revision_of, sides  # noqa: F401

OWN = {"shop/__init__.py": "", "shop/cart.py": "", "go.mod": "module x.io/shop\n"} | {
    "cart/cart.go": "package cart\n"
}


@pytest.mark.parametrize(("path", "statements", "diff"), cases_in(__file__, "added_imports"))
def test_an_import_is_added_once(revision_of, path, statements, diff):  # noqa: F811
    before, after = sides(diff)
    revision = revision_of(OWN | {path: before})
    for _ in range(2):
        add_imports(revision, {path: [statements]})
        assert revision.text(path).decode() == after
    assert not revision.overlay.problem(path)
