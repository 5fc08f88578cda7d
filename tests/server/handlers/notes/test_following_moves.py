import pytest

from tests.support.notes import opened, save

GO = {
    "go.mod": "module x\n",
    "a/a.go": "package a\n\nfunc One() int { return Two() }\n\nfunc Two() int { return 2 }\n",
    "a/t.go": "package a\n\nfunc Three() int { return 3 }\n\nfunc Four() int { return Three() }\n",
}
PYTHON = {"p/__init__.py": "", "p/a.py": "from . import b\n\nb.X\n", "p/b.py": "X = 1\n"}
JAVA = {"src/p/A.java": "package p;\n\npublic class A {\n  int f() { return 1; }\n}\n"}


def verdict(project, key):
    (anchor,) = opened(project, key).anchors
    return anchor.state, f"{anchor.path}#{anchor.name}".rstrip("#")


@pytest.mark.parametrize(
    ("files", "anchor", "edit", "expected"),
    [
        (GO, "a/a.go#One", {"target": "One", "move": "b/b.go"}, ("moved", "b/b.go#One")),
        (GO, "a/t.go#Four", {"target": "Three", "move": "b/b.go"}, ("live", "a/t.go#Four")),
        (PYTHON, "p/a.py", {"target": "p/a.py", "move": "p/q/a.py"}, ("moved", "p/q/a.py")),
        (PYTHON, "p/a.py:3", {"target": "p/a.py", "move": "p/q/a.py"}, ("moved", "p/q/a.py")),
        (PYTHON, "p/", {"target": "p/", "move": "r"}, ("moved", "r/")),
        (JAVA, "src/p/A.java", {"target": "src/p", "move": "src/q"}, ("moved", "src/q/A.java")),
        (JAVA, "src/p/A.java#A.f", {"target": "A", "rename": "B"}, ("moved", "src/p/B.java#B.f")),
    ],
)
def test_a_note_follows_a_move_that_mends_its_code_and_an_undo(
    project, files, anchor, edit, expected
):
    key = save(project.write(files), "It matters", anchors=[anchor])
    project.ask("edit", edits=[edit])
    assert verdict(project, key) == expected
    project.ask("maintain", action="undo")
    assert verdict(project, key) == ("live", anchor.partition(":")[0])


def test_a_move_does_not_hide_a_change_that_is_made_with_it(project):
    key = save(project.write(PYTHON), "It is one", anchors=["X"])
    edits = [{"target": "X", "old": "1", "new": "2"}, {"target": "p/b.py", "move": "p/c.py"}]
    project.ask("edit", edits=edits)
    assert verdict(project, key) == ("changed", "p/c.py#X")
