"""The ground truth of bench.memory.anchors."""

import shutil

import pytest

from bench.memory.function_history import History, git

pytestmark = pytest.mark.skipif(not shutil.which("ctags"), reason="needs Universal Ctags")

BODY = "".join(f"    step_{n}(load, {n})\n" for n in range(6))


def test_functions_are_followed_commit_by_commit(project):
    kept = "def kept(): ...\n"
    cart = "class Cart:\n    def total(self): ...\n"
    versions = [
        {"a.py": f"{kept}def old():\n{BODY}def deleted(): ...\n{cart}"},
        {
            "a.py": f"def unrelated():\n    return 1\n{cart}",
            "b.py": f"def new():\n{BODY}    end()\n",
        },
        {"a.py": kept + cart.replace("Cart", "Bag")},
    ]
    first, *later = (
        git(project.write(files).commit().root, "rev-parse", "HEAD").strip() for files in versions
    )
    history = History(project.root, first)
    for commit in later:
        history.advance(commit)
    assert history.places == {
        ("a.py", "kept"): ("a.py", "kept"),
        ("a.py", "old"): ("b.py", "new"),
        ("a.py", "Cart.total"): ("a.py", "Bag.total"),
    }
