import json

import pytest

from tests.support.python_moves import cases_in, check_case

CASE = ("before", "target", "destination", "outcome", "expected")


@pytest.mark.parametrize(CASE, list(cases_in("python_symbols.txt")))
def test_a_symbol_moves(bench, before, target, destination, outcome, expected):
    check_case(bench, before, target, destination, outcome, expected)


@pytest.mark.parametrize(CASE, list(cases_in("python_users.txt")))
def test_users_follow_a_symbol(bench, before, target, destination, outcome, expected):
    check_case(bench, before, target, destination, outcome, expected)


@pytest.mark.parametrize(CASE, list(cases_in("python_files.txt")))
def test_a_file_moves(bench, before, target, destination, outcome, expected):
    check_case(bench, before, target, destination, outcome, expected)


def test_line_endings_and_odd_names_are_kept(bench):
    source = "\ufeffimport math\r\n\r\n\r\ndef größe():\r\n    return math.pi\r\n"
    user = "import p.ä\r\n\r\nprint('é', p.ä.größe())\r\n"
    bench.write({"p/__init__.py": "", "p/ä.py": source.encode(), "main.py": user.encode()})
    bench.edit(target="größe", move="p/ö.py")
    assert bench.text("p/ö.py") == source[1:]
    assert bench.text("main.py") == user.replace("ä", "ö")


def test_several_symbols_move_in_one_call(bench):
    source = "def f():\n    return g()\n\n\ndef g():\n    return 1\n\n\ndef h():\n    return f()\n"
    bench.write({"p/__init__.py": "", "p/a.py": source})
    bench.edit({"target": "f", "move": "p/b.py"}, {"target": "g", "move": "p/b.py"})
    assert bench.text("p/a.py") == "from p.b import f\n\n\ndef h():\n    return f()\n"
    assert bench.text("p/b.py") == "def f():\n    return g()\n\n\ndef g():\n    return 1\n"


@pytest.mark.parametrize("target", ["p/a.py#f", "p/a.py"])
def test_an_entry_point_is_mended_and_needs_installing_again(bench, target):
    manifest = '[project.scripts]\nrun = "p.a:f"\n'
    bench.write({"p/__init__.py": "", "p/a.py": "def f(): ...\n", "pyproject.toml": manifest})
    assert "until it is reinstalled" in bench.edit(target=target, move="p/b.py")
    assert bench.text("pyproject.toml") == manifest.replace("p.a", "p.b")


def test_an_import_that_is_written_for_the_new_place_stays(bench):
    bench.write({"p/__init__.py": "", "p/c.py": "C = 1\n", "p/q/a.py": "from ..c import C\n"})
    edit = {"target": "p/q/a.py", "old": "..c", "new": ".c"}
    bench.edit(edit, {"target": "p/q/a.py", "move": "p/a.py"})
    assert bench.text("p/a.py") == "from .c import C\n"


@pytest.mark.parametrize("target", ["a.py#f", "a.py"])
def test_a_notebook_is_mended(bench, target):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": ["import a\n", "a.f()"]}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    bench.write({"a.py": "def f(): ...\n", "n.ipynb": json.dumps(notebook, indent=1)})
    bench.edit(target=target, move="b.py")
    assert "".join(json.loads(bench.text("n.ipynb"))["cells"][0]["source"]) == "import b\nb.f()"


@pytest.mark.parametrize(
    ("moved", "said"),
    [
        ("def getcwd(): ...\n", "b.py:2 may have meant the getcwd of os"),
        ("def read(): open('x')\n", "b.py:5 may now be the open of os"),
        ("def other(): len('x')\n", ""),
    ],
)
def test_the_destination_may_have_a_name_from_a_library_s_star(bench, moved, said):
    bench.write({"a.py": moved, "b.py": "from os import *\nHERE = lambda: getcwd()\n"})
    answer = bench.edit(target=f"a.py#{moved[4:].partition('(')[0]}", move="b.py")
    assert answer.partition("to check by hand:\n ")[2] == said


@pytest.mark.parametrize("target", ["p/a.py", "p/a.py#f"])
@pytest.mark.parametrize(("path", "is_hidden"), [("gettext.py", True), ("p/gettext.py", False)])
def test_a_module_may_come_to_hide_a_standard_one(bench, target, path, is_hidden):
    bench.write({"p/__init__.py": "", "p/a.py": "def f(): ...\n", "m.py": "from p.a import f\n"})
    assert ("hides Python's own gettext" in bench.edit(target=target, move=path)) == is_hidden


@pytest.mark.parametrize(
    ("target", "is_doubted"),
    [("shop/a.py", True), ("shop/a.py#f", True), ("shop/a.py#g", False), ("shop/b.py", False)],
)
def test_an_installed_plug_in_may_import_what_moves(project, target, is_doubted):
    site = ".venv/lib/python3.12/site-packages"
    project.write(
        {
            "pyproject.toml": '[project]\nname = "Shop"\n',
            "shop/__init__.py": "from shop import a, b\n",
            "shop/a.py": "def f(): ...\ndef g(): ...\n",
            "shop/b.py": "B = 1\n",
            ".venv/pyvenv.cfg": "version = 3.12.1\n",
            f"{site}/tax-1.dist-info/METADATA": "Name: tax\nRequires-Dist: shop>=1\n",
            f"{site}/tax-1.dist-info/RECORD": "tax/__init__.py,,\n",
            f"{site}/tax/__init__.py": "from shop.a import f\n",
        }
    )
    answer = project.ask("edit", edits=[{"target": target, "move": "shop/c.py"}])
    assert ("by the installed tax" in answer) == is_doubted


@pytest.mark.parametrize(
    ("target", "destination", "said"),
    [
        ("p/a.py#f", "tasks.py", "tasks.py:1 nothing imported this module before"),
        ("p/a.py#f", "p/gone.py", "p/gone.py:1 is raised as soon as this is imported"),
        ("site_a.py#URL", "p/a.py", "nothing imports site_a.py, so it may be loaded"),
        ("p/a.py#f", "site_a.py", ""),
    ],
)
def test_a_module_that_nothing_imported_may_be_unfit(bench, target, destination, said):
    bench.write(
        {
            "p/__init__.py": "from p.a import f\n",
            "p/a.py": "def f(): ...\n",
            "p/gone.py": "raise ImportError\n",
            "tasks.py": "from invoke import task\n",
            "site_a.py": "URL = ''\n",
        }
    )
    listed = bench.edit(target=target, move=destination).partition("to check by hand:")[2]
    assert said in listed if said else not listed


@pytest.mark.parametrize(("name", "is_doubted"), [("b.py", True), ("b_tests.py", False)])
def test_a_test_may_leave_the_files_that_the_project_s_own_pattern_collects(
    bench, name, is_doubted
):
    source = "import unittest\n\n\nclass CartTests(unittest.TestCase):\n    def test_a(self): ...\n"
    bench.write({"tests/__init__.py": "", "tests/a_tests.py": source})
    answer = bench.edit(target="CartTests", move=f"tests/{name}")
    assert ("may collect only files that end in tests.py" in answer) == is_doubted


@pytest.mark.parametrize("target", ["p/a.py", "p/a.py#log"])
def test_a_line_of_a_log_names_its_module(bench, target):
    source = "import logging\n\nlog = logging.getLogger(__name__)\n\n\ndef f():\n    log.error('No')\n"  # fmt: skip
    user = "from p.a import f\n\nf()\nexpected = ['ERROR:p.a:No']\n"
    bench.write({"p/__init__.py": "", "p/a.py": source, "main.py": user})
    (edit,) = bench.data(target=target, move="p/b.py")["edits"]
    assert [(each["path"], each["line"]) for each in edit["possible"]] == [("main.py", 4)]


@pytest.mark.parametrize("target", ["tidy", "test_a"])
def test_each_fixture_that_a_mark_lists_is_followed(bench, target):
    source = """\
        import pytest

        @pytest.fixture
        def tidy(): ...

        @pytest.mark.usefixtures("tmp_path", "tidy")
        def test_a(): ...
        """
    answer = bench.write({"tests/test_a.py": source}).edit(target=target, move="tests/test_b.py")
    assert "no longer gets that fixture" in answer


@pytest.mark.parametrize("target", ["a.py#f", "a.py"])
def test_nothing_is_imported_from_the_running_program(bench, target):
    bench.write({"a.py": "def f(): ...\n", "b.py": "from a import f\nf()\n"})
    assert "whatever program is running" in bench.refusal(target=target, move="__main__.py")


@pytest.mark.parametrize("target", ["a.py#f", "a.py"])
def test_what_nothing_imports_may_move_to_the_main_module(bench, target):
    bench.write({"a.py": "def f(): ...\n"}).edit(target=target, move="__main__.py")
    assert bench.text("__main__.py") == "def f(): ...\n"
