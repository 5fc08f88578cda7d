"""Selection with a coverage map that a real run has made."""

import sqlite3

import pytest

from lodemap_server.api.impact import TEST_LENSES, LineLensRequest
from lodemap_server.handlers.testing import code_lenses
from lodemap_server.storage import run_store
from tests.support.sample_projects import SHOP, chosen, counts, replace, undo


def mapped(project, files):
    answer = project.write(files).commit().answer("check", coverage=True)
    assert (answer.status, answer.parts[0].mapped) == ("passed", answer.passed)
    return project


@pytest.fixture
def shop(project):
    return mapped(project, SHOP)


def test_edits_select_by_their_old_lines(shop):
    rules = "shop/rules.py"
    for old, new, expected in [
        ("return 10", "return 11", ("line", {"test_bulk"})),
        ("return 0", "return 1", ("line", {"test_small"})),
        ("return 1\n", "return 2\n", ("none", set())),
        ("Bulk pays", "It pays", ("none", set())),
        ("    return 0\n", "", ("line", {"test_small"})),
        ("return 10", "yield 10", ("line", {"test_small", "test_bulk"})),
        ("    return 0", "    count += 1\n    return 0", ("line", {"test_small", "test_bulk"})),
        ("discount(count):", "discount(n):", ("line", {"test_small", "test_bulk"})),
        ("LIMIT = 3", "LIMIT = 4", ("line", {"test_small", "test_bulk", "test_is_bulk"})),
    ]:
        replace(shop, rules, "LIMIT", "# One.\n# Two.\nLIMIT")
        replace(shop, rules, old, new)
        assert chosen(shop) == expected, new
        undo(shop)
    replace(shop, rules, "LIMIT = 3", "LIMIT = 3\nprint(1)")
    assert chosen(shop)[1] >= {"test_cart.py", "test_rules.py"}
    assert "runs code as it is loaded" in shop.ask("impact")


def test_a_run_refreshes_the_map_and_failures_are_run_again(shop):
    replace(shop, "shop/rules.py", "return 10", "return 11")
    assert shop.answer("impact").stale
    answer = shop.answer("check", affected=True)
    assert (*counts(answer), answer.resolution) == ("failed", 0, 1, 0, "line")
    undo(shop)
    assert "failed when it last ran:\n  tests/test_cart.py::test_bulk" in shop.ask("impact")
    replace(shop, "shop/cart.py", '"cart"', "'cart'")
    assert counts(shop.answer("check", affected=True)) == ("passed", 2, 0, 0)
    assert chosen(shop) == ("line", {"test_label"})


def test_questions_about_lines_old_and_new(shop):
    assert chosen(shop, targets="shop/rules.py:11") == ("line", {"test_bulk"})
    assert not shop.answer("impact", targets="shop/rules.py:11").stale
    replace(shop, "shop/rules.py", "    if is_bulk", "    count += 0\n    if is_bulk")
    replace(shop, "shop/rules.py", "LIMIT = 3", "LIMIT = 3\ndef new():\n    return 5")
    assert chosen(shop, targets="shop/rules.py:14") >= ("line", {"test_bulk"})
    assert chosen(shop, targets="shop/rules.py:12") == ("line", {"test_small", "test_bulk"})
    assert chosen(shop, targets="shop/rules.py:3") == (
        "file",
        {"test_small", "test_bulk", "test_is_bulk"},
    )
    assert shop.answer("impact", targets="shop/rules.py:3").stale


def test_what_the_map_lacks_is_left_to_the_graph(shop):
    shop.write(
        {"tests/test_new.py": "from shop.rules import unused\ndef test_new():\n    unused()\n"}
    )
    replace(shop, "tests/test_rules.py", "rules is not None", "rules.unused()")
    shop.commit()
    replace(shop, "shop/rules.py", "return 1\n", "return 2\n")
    assert chosen(shop) == ("symbol", {"test_new", "test_nothing"})
    assert "it is not in the map" in shop.ask("impact")


@pytest.mark.parametrize("damage", ["garbage", "newer"])
def test_a_map_that_cannot_be_read_is_replaced(shop, damage):
    path = run_store.map_path(str(shop.root))
    if damage == "garbage":
        with open(path, "wb") as file:
            file.write(b"garbage" * 999)
    else:
        (db := sqlite3.connect(path)).execute("PRAGMA user_version = 99")
        db.close()
    assert chosen(shop, targets="shop/rules.py:11")[0] == "symbol"
    shop.answer("check", coverage=True)
    assert chosen(shop, targets="shop/rules.py:11") == ("line", {"test_bulk"})


SHARING = {
    "NOTES.md": "notes",
    ".env": "KEY=hidden-value",
    "lib.py": """\
        import functools

        _made = {}


        @functools.cache
        def table():
            return {"a": 1}


        class Lexer:
            def __init__(self):
                self.rules = "rules"

            def lex(self):
                return self.rules


        def lexer():
            if not _made:
                _made[0] = Lexer()
            return _made[0]


        def connect():
            return "connection"


        def stamp():
            return "stamp"


        def message():
            return max(
                "first",
                "second",
            )
        """,
    "lazy.py": "import lib\nSTAMP = lib.stamp()\n",
    "test_lib.py": """\
        import pytest, lib

        @pytest.fixture(scope="session")
        def db(): return lib.connect()

        def test_table_1():
            lib.table()
        def test_table_2():
            lib.table()
        def test_lexer_1():
            lib.lexer()
        def test_lexer_2():
            lib.lexer().lex()
        def test_db_1(db):
            pass
        def test_db_2(db):
            pass
        @pytest.mark.parametrize("n", ["a b", "-x"])
        def test_message(n):
            lib.message()
        def test_notes():
            open("NOTES" + ".md").close(), open(".env").close()
        """,
    "test_lazy.py": "def test_1():\n    import lazy\ndef test_2():\n    import lazy\n",
}


def test_work_that_tests_share(project):
    mapped(project, SHARING)
    for path, old, expected in [
        ("lib.py", '"a"', {"test_table_1", "test_table_2"}),
        ("lib.py", '"rules"', {"test_lexer_1", "test_lexer_2"}),
        ("lib.py", '"connection"', {"test_db_1", "test_db_2"}),
        ("lib.py", '"stamp"', {"test_lazy.py"}),
        ("lib.py", '"second"', {"test_message"}),
        ("NOTES.md", "notes", {"test_notes"}),
    ]:
        replace(project, path, old, '"changed"')
        assert chosen(project)[1] == expected, old
        undo(project)
    db = sqlite3.connect(run_store.map_path(str(project.root)))
    assert ".env" not in {path for (path,) in db.execute("SELECT path FROM versions")}
    db.close()


def test_a_test_that_starts_python_is_always_chosen(project):
    spawning = (
        "import subprocess, sys\ndef test_cli():\n    subprocess.run([sys.executable, '-c', ''])\n"
    )
    mapped(project, SHOP | {"tests/test_cli.py": spawning})
    replace(project, "shop/rules.py", "return 10", "return 11")
    assert chosen(project) == ("line", {"test_bulk", "test_cli"})


def test_lenses_take_the_map_and_need_no_walk(shop, monkeypatch):
    monkeypatch.setattr(code_lenses, "_ALL_SECONDS", -1)
    request = LineLensRequest(path="shop/rules.py")
    found = shop.client.call(TEST_LENSES, request).lenses
    assert [(each.tests, each.is_more) for each in found] == [(3, False), (2, False), (0, True)]
    request.target = found[1].target
    (one,) = shop.client.call(TEST_LENSES, request).lenses
    assert one.ids == ["tests/test_cart.py::test_bulk", "tests/test_cart.py::test_small"]


def test_under_xdist(project, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p xdist.plugin -n 2")
    assert chosen(mapped(project, SHOP), targets="shop/rules.py:11") == ("line", {"test_bulk"})
