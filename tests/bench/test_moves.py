"""The trial of moves reports no breakage, so it has to be shown that it could."""

import json
import subprocess
import sys
from pathlib import Path, PurePosixPath
from random import Random

import pytest

from bench.editing.moves.destinations import Destinations, marked
from bench.editing.trial import report
from bench.editing.trial.checks import Check, Outcome, regressions, said_more_often
from bench.editing.trial.working_copy import WorkingCopy

SHOP = {
    "shop/__init__.py": "",
    "shop/tax.py": "def taxed(price): return price * 2\n",
    "shop/hidden.py": "ONE = 1\n",
    "shop/cart.py": (
        "import importlib\n"
        "from shop.tax import taxed\n"
        "def total(): return taxed(vars(importlib.import_module('sh' 'op.hid' 'den'))['O' 'NE'])\n"
    ),
    "test_shop.py": (
        "import unittest\n"
        "from shop.cart import total\n"
        "class Shop(unittest.TestCase):\n"
        "    def test_all(self): self.assertEqual(total(), 2)\n"
    ),
}


@pytest.fixture
def trial(project, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "bench.editing.moves", "--project", project.root]
        command += ["--check", f"{sys.executable} -m unittest -q", "--json", tmp_path / "out.json"]
        done = subprocess.run(
            [*command, *arguments], cwd=Path(__file__).parents[2], capture_output=True, text=True
        )
        assert done.returncode < 2, done.stderr
        assert "and left nothing" in done.stdout
        return done, [each for part in report.load(tmp_path / "out.json").values() for each in part]

    project.write(SHOP)
    return run


def test_it_names_the_move_that_no_search_could_mend(trial):
    edits = [
        {"target": "shop/tax.py#taxed", "move": "shop/new/vat.py"},
        {"target": "shop/hidden.py", "move": "shop/secret.py"},
    ]
    done, (symbol, file) = trial(*(f"--replay={json.dumps(edit)}" for edit in edits))
    assert symbol.is_sure and not symbol.broke
    assert "No module named 'shop.hidden'" in file.broke
    assert "+from shop.new.vat import taxed" in done.stdout


def test_it_names_a_sabotaged_move(trial):
    done, moves = trial("--sabotage", "--symbols=2", "--files=3", "--exclude=*/[h_]*")
    assert done.returncode == 1 and sum(not each.refusal for each in moves) == 5
    (broken,) = [each for each in moves if each.broke]
    assert f'sabotaging {{"target": "{broken.target}", "move": "{broken.new}"}}' in done.stdout


def test_an_old_error_may_move_but_not_multiply():
    def new(output):
        before = Outcome(1, "a.ts(3,1): error: x\na.ts(9,1): error: y", 1)
        return regressions(Check("", False), before, Outcome(1, output, 1), said_more_often)

    assert new("b.ts(1,1): error: x\na.ts(5,1): error: y") == []
    assert new("a.ts(3,1): error: z") == ["a.ts(3,1): error: z"]
    assert new("a.ts(3,1): error: x\nb.ts(1,1): error: x")[0] == "b.ts(1,1): error: x"


def test_an_empty_folder_is_something_left_behind(tmp_path):
    copy = WorkingCopy(tmp_path)
    (tmp_path / "new").mkdir()
    assert copy.differences() == ["new folder new"]
    copy.restore()
    assert copy.differences() == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("test_cart.py", "test_cart_moved1.py"),
        ("cart_test.py", "cart_moved1_test.py"),
        ("cart_linux_test.go", "moved1_cart_linux_test.go"),
        ("cart.spec.ts", "cartMoved1.spec.ts"),
        ("CartTest.java", "CartMoved1Test.java"),
    ],
)
def test_a_new_name_keeps_what_tools_go_by(old, new):
    assert marked(old, 1) == new


def test_a_type_stays_in_its_build():
    roots = ["a/src/main/java", "a/src/test/java", "b/src/main/java"]
    sources = [f"{root}/{file}" for root in roots for file in ("p/A.java", "q/B.java")]
    places, rng = Destinations(sources, [*sources, "a/pom.xml", "b/pom.xml"]), Random(1)
    drawn = {places.for_symbol(PurePosixPath(sources[0]), "A", 1, rng)[1] for _ in range(40)}
    assert drawn == {f"{roots[0]}/{folder}/A.java" for folder in ("q", "p/moved1", "q/moved1")}
