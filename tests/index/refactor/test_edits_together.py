"""Edits that are sent with a move, and that do some of its work beforehand."""

import subprocess

import pytest

from tests.support.editing import text
from tests.support.java_moves import doubts, path_of, project
from tests.support.processes import require

JAVA = project({"a/Item": "public class Item {}", "a/Cart": "class Cart { Item item; }"})
ITEM, CART = path_of("a/Item"), path_of("a/Cart")
GO = {
    "go.mod": "module m\n",
    "util/v.go": "package util\n\nfunc V() int { return W() }\n",
    "util/w.go": "package util\n\nfunc W() int { return 1 }\n",
    "main.go": 'package main\n\nimport "m/util"\n\nfunc main() { util.V() }\n',
}


@pytest.mark.parametrize(
    ("files", "move", "spelled"),
    [
        (JAVA, (ITEM, path_of("c/Item")), [text(ITEM, "package a", "package c")]),
        (
            JAVA,
            (ITEM, path_of("c/Item")),
            [text(ITEM, "package a", "package c"), text(CART, "class", "import c.Item;\n\nclass")],
        ),
        (GO, ("util/v.go", "vv/v.go"), [text("util/v.go", "package util", "package vv")]),
        (
            GO,
            ("util/v.go", "vv/v.go"),
            [
                text("util/v.go", "package util", 'package vv\n\nimport "m/util"'),
                text("util/v.go", "W()", "util.W()"),
                text("main.go", "m/util", "m/vv"),
                text("main.go", "util.V", "vv.V"),
            ],
        ),
        (GO, ("util", "vv"), [text(f"util/{n}.go", "package util", "package vv") for n in "vw"]),
    ],
)
def test_a_move_gives_the_same_whether_or_not_its_package_is_spelled_out(
    bench, files, move, spelled
):
    item = {"target": move[0], "move": move[1]}
    bench.write(files).data(item)
    alone = bench.bytes()
    bench.project.ask("maintain", action="undo")
    answer = bench.data(item, *spelled)
    assert bench.bytes() == alone
    assert doubts(answer) == []
    assert not {"effects", "undefined", "warnings"} & answer.keys()


def test_a_package_that_disagrees_with_the_move_is_refused(bench):
    edits = {"target": ITEM, "move": path_of("c/Item")}, text(ITEM, "package a", "package d")
    assert "in package c, and another edit says d" in bench.write(JAVA).refusal(*edits)


@pytest.mark.parametrize(
    ("files", "edit", "user"),
    [
        (JAVA, text(ITEM, "package a", "package c"), f"{CART}:3"),
        ({"a.kt": "package a\nclass A\n", "b.kt": "import a.A\n"}, text("a.kt", "e a", "e c"), "b.kt:1"),
    ],
)  # fmt: skip
def test_another_package_breaks_the_users_of_a_file_that_stays(bench, files, edit, user):
    assert f"{user} no longer resolves" in bench.write(files).edit(edit)


@pytest.mark.parametrize(
    ("files", "edits"),
    [
        (
            {"s/cart.ts": 'import { f } from "./util"\nf()\n', "s/util.ts": "export const f = 1\n"},
            [text("s/cart.ts", "./", "../"), ("s/cart.ts", "s/lib/"), ("s/util.ts", "s/text.ts")],
        ),
        (
            {"s/__init__.py": "", "s/cart.py": "from .util import f\nf()\n", "s/util.py": "f = 1\n"},
            [text("s/cart.py", " .", " .."), ("s/cart.py", "s/lib/"), ("s/util.py", "s/text.py")],
        ),
    ],
)  # fmt: skip
def test_an_import_that_fits_neither_the_old_places_nor_the_new_is_told(bench, files, edits):
    edits = [e if isinstance(e, dict) else {"target": e[0], "move": e[1]} for e in edits]
    assert "util', which leads to no file" in bench.write(files).edit(*edits)


@pytest.mark.parametrize(
    ("statement", "is_told"),
    [
        ("from s.utill import f", True),
        ("from .utill import f", True),
        ("from s.util import f", False),
        ("from s.built import f", False),
        ("from requests import f", False),
    ],
)
def test_a_new_import_of_a_module_that_is_missing_is_warned_of(bench, statement, is_told):
    files = {"s/__init__.py": "", "s/util.py": "f = 1\n", "s/a.py": "from s.built import g\n"}
    answer = bench.write(files).edit(target="s/a.py", imports=[statement])
    assert ("leads to no file" in answer) == is_told


@pytest.mark.parametrize("target", ["s/a.py", "s/a.py#f"])
def test_an_import_that_is_ready_for_a_move_raises_no_doubt(bench, target):
    bench.write({"s/__init__.py": "", "s/a.py": "def f(): ...\n", "m.py": "from s.a import f\nf()\n"})  # fmt: skip
    answer = bench.data(text("m.py", "s.a", "s.b"), {"target": target, "move": "s/b.py"})
    assert (doubts(answer), answer.get("warnings")) == ([], None)


def test_a_new_file_in_a_folder_that_moves_is_said_to_stay(bench):
    made = {"target": "d/new.txt", "place": "create", "body": "x"}
    answer = bench.write({"d/a.txt": "a"}).edit(made, {"target": "d", "move": "e"})
    assert "left in place: d/new.txt" in answer


def test_git_takes_the_preview_of_a_bare_rename_beside_other_changes(bench):
    require("git")
    bench.write({"a.txt": "a\n", "b.txt": "b\n", "z.txt": "z\n"})
    edits = [{"target": "a.txt", "move": "c.txt"}, {"target": "b.txt", "place": "delete"}]
    diff = bench.project.data("edit", edits=[*edits, text("z.txt", "z", "y")], preview=True)["diff"]
    subprocess.run(["git", "apply"], cwd=bench.root, input=diff.encode(), check=True)
    assert bench.bytes() == {"c.txt": b"a\n", "z.txt": b"y\n"}


def test_the_last_of_several_moves_says_that_it_speaks_for_all(bench):
    files = {
        "a.py": "A = 1\n",
        "b.txt": "b\n",
        "m.py": "from a import A\nA\n",
        "c.yml": "x: ./a.py\n",
    }
    moves = {"target": "a.py", "move": "x.py"}, {"target": "b.txt", "move": "y.txt"}
    assert bench.write(files).edit(*moves).splitlines()[1:] == [
        "a.py moved to x.py",
        "b.txt moved to y.txt; mended m.py; what is mended or listed here is for all 2 moves",
        "1 possible use, to check by hand:",
        " c.yml:1 names a path that is gone",
    ]
