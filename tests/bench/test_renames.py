"""The rename benchmark reports no breakage, so it has to be shown that it could."""

import subprocess
import sys
from pathlib import Path

import pytest

from bench.editing.renames.draw import Declaration, new_name
from bench.editing.renames.parameters import parameters_in
from bench.editing.trial import report
from bench.editing.trial.checks import Check, Outcome, regressions

SOURCE = """\
RATE = 2
def taxed(price): return price * RATE
def hidden(): return 1
def found(): return globals()["hid" + "den"]()
"""
SUITE = """\
import unittest
from shop import found, taxed
class Shop(unittest.TestCase):
    def test_all(self): self.assertEqual(taxed(found()) + taxed(taxed(0)), 2)
"""
UNITTEST = f"{sys.executable} -m unittest -q"


@pytest.fixture
def benchmark(home, tmp_path):
    project = tmp_path / "shop"
    project.mkdir()
    (project / "shop.py").write_text(SOURCE)
    (project / "test_shop.py").write_text(SUITE)

    def run(*arguments):
        command = [sys.executable, "-m", "bench.editing.renames", "--project", project, *arguments]
        done = subprocess.run(
            command, cwd=Path(__file__).parents[2], capture_output=True, text=True
        )
        assert (project / "shop.py").read_text() == SOURCE
        return done

    return run


def test_it_names_a_sabotaged_rename_and_one_that_no_search_could_see(benchmark, tmp_path):
    done = benchmark("--check", UNITTEST, "--sabotage", "--json", tmp_path / "results.json")
    assert done.returncode == 1, done.stderr
    renames = report.load(tmp_path / "results.json")["shop"]
    assert {each.name for each in renames} >= {"RATE", "taxed", "price", "hidden", "found"}
    broken = {each.name: each.broke for each in renames if each.broke}
    assert broken.keys() == {"taxed", "hidden"}
    assert broken["hidden"] == "KeyError: 'hidden'"


def test_it_refuses_a_check_that_reads_the_original(benchmark, tmp_path):
    done = benchmark("--check", f"cd {tmp_path / 'shop'} && {UNITTEST}")
    assert done.returncode == 2 and "does not notice" in done.stderr


@pytest.mark.parametrize(
    "closing",
    [
        "===== {} passed, 1 skipped in 0.1s =====",
        "Ran 9 tests in 0.1s\n\nOK (skipped={skipped})",
        " Test Files  3 passed (3)\n      Tests  {} passed | 1 skipped (9)",
        "[INFO] Tests run: 9, Failures: 0, Errors: 0, Skipped: {skipped}",
        "[         {} tests successful      ]",
    ],
)
def test_fewer_passing_tests_are_a_breakage(closing):
    before, now = (Outcome(0, closing.format(n, skipped=9 - n), 1) for n in (8, 7))
    assert regressions(Check(""), before, now) == ["7 tests pass, where 8 did"]
    assert regressions(Check(""), before, before) == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "test_cart", "test_cart_renamed1"),
        ("a.py", "__str__", "__str_renamed1__"),
        ("a.py", "_MOST", "_MOST_RENAMED1"),
        ("a.go", "ID", "IDRenamed1"),
        ("a.go", "cart", "cartRenamed1"),
        ("a.ts", "clicks$", "clicksRenamed1$"),
    ],
)
def test_a_new_name_keeps_the_style(path, old, new):
    assert new_name(Declaration(path, 1, 1, old, "variable"), 1) == new


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "def f(self, é: T, a=X, *b: U, **c): return lambda z: z"),
        ("a.go", "package p; func (r *T) f(é, a int, b func(z int), c ...p.X) {}"),
        ("A.java", "record R(int é, @B(k=V) T a) { void m(int b, @X(Y) T... c) { g(z -> z); } }"),
        ("a.ts", "function f(this: T, é = Z, {a, k: b = Y}: U) { g(z => z) }; const h = c => c"),
        ("a.vue", '<p>(z)</p><script lang="ts">function f(é: T, a, [b], ...c) {}</script>'),
    ],
)
def test_the_parameters_of_named_functions_are_listed(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    found = sorted(parameters_in(tmp_path / name))
    assert [each[2] for each in found] == ["é", "a", "b", "c"]
    assert all(text[column - 1] == spelling for _, column, spelling in found)
