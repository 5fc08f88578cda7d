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
