"""While code is being typed, the damage stays inside its statement, in every language."""

import random

import pytest

from bench.editor.typist import displaced, states, surface_of
from lodemap_index.languages.registry import BY_DIALECT, LANGUAGES
from lodemap_index.model.facts import Facts
from lodemap_index.syntax.parsing import extract
from tests.index.languages.typed_samples import SAMPLES


def faults(dialect, text):
    data = text.encode()
    return [
        (data.count(b"\n", 0, each.start) + 1, data[each.start : each.end].decode(), each.message)
        for each in Facts(extract(dialect, data).body).faults
    ]


def test_every_language_has_a_sample():
    assert {BY_DIALECT[each] for each in SAMPLES} == {each for each in LANGUAGES if each.is_program}


@pytest.mark.parametrize("closes", [False, True])
@pytest.mark.parametrize("dialect", SAMPLES)
def test_typing_a_function_leaves_the_other_symbols_in_place(dialect, closes):
    text = SAMPLES[dialect].encode()
    whole = surface_of(dialect, text)
    assert not whole.problem
    (function,) = [each for each in whole.symbols if each.name.lower().startswith("load")]
    # Until it has a name, its first words may validly belong to the declaration below.
    typed = [s for s in states(dialect, text, function, closes) if s.cursor > function.at]
    lost = {}
    for state in random.Random(1).sample(typed, min(len(typed), 120)):
        now = surface_of(dialect, state.text)
        assert all(symbol.name for symbol in now.symbols) and "not parsed" not in now.problem
        if names := displaced(whole, function, len(state.text) - len(text), now):
            lost[state.text[function.start : state.cursor].decode()] = names
    assert not lost


PYTHON = '''\
class Config:
    def load(self, name, silent):
        """Read it."""
        path = name
        {}
        return path

    def save(self):
        """Write it."""
        self.load("a", True)
'''


@pytest.mark.parametrize(
    ("line", "marked", "message", "declared"),
    [
        ("if silent", "silent", "expected `:`", ""),
        ("for key in", "in", "expected more after `in`", "key"),
        ("for key in path", "path", "expected `:`", "key"),
        ("with open(path) as", "as", "expected more after `as`", ""),
        ("with open(path) as file", "file", "expected `:`", "file"),
        ("text = open(path, [name", "[", "`[` is never closed", "text"),
        ("text = path.", ".", "expected more after `.`", "text"),
        ("text = open(path.)", ".", "expected more after `.`", "text"),
        ("text = path +  # é", "+", "expected more after `+`", "text"),
        ('text = f"é{path.', '"é{path.', "the string is never closed", "text"),
        ('text = path + """a', '"""a', "the string is never closed", "text"),
        ("def inner(first, second=path", "(", "`(` is never closed", "second"),
    ],
)
def test_a_half_typed_line_keeps_its_names_and_has_one_error(line, marked, message, declared):
    text = PYTHON.format(line)
    assert faults("python", text)[0] == (5, marked, message)
    assert {each[0] for each in faults("python", text)} == {5}
    surface = surface_of("python", text.encode())
    assert surface.problem == "syntax error at line 5"
    methods = [(s.name, s.parent, s.end_line) for s in surface.symbols if s.kind == "method"]
    assert methods == [("load", 0, 6), ("save", 0, 10)]
    facts = Facts(extract("python", text.encode()).body)
    assert {"name", "silent", "path", declared} <= {each.name for each in facts.bindings}
    for name in "path", "silent":
        assert len(list(facts.sites(name))) == text.count(name)


def test_a_trailing_dot_does_not_join_the_next_line():
    text = "def f(a):\n    a.\n    close()\n    return (a.\n        open())\n"
    assert faults("python", text) == [(2, ".", "expected more after `.`")]
    facts = Facts(extract("python", text.encode()).body)
    kinds = [type(facts.exprs[next(facts.sites(n)).node]).__name__ for n in ("close", "open")]
    assert kinds == ["Name", "Member"]


@pytest.mark.parametrize(
    "text",
    [
        "x = a[b.\n c, d +\n e]\n",
        "match x:\n case A(b |\n  c): pass\n",
        'x = f"""{a +\n b}"""  # Done.\n',
        "from . import a\nx = 1.\ny = ...\n",
    ],
)
def test_an_operator_may_end_a_line_inside_brackets(text):
    assert surface_of("python", text.encode()).problem == ""


def test_each_of_several_errors_is_found():
    text = PYTHON.format("if silent") + "        for k in\n\n    def last(self):\n        f(\n"
    assert [line for line, _, _ in faults("python", text)] == [5, 11, 14]
    assert [s.parent for s in surface_of("python", text.encode()).symbols] == [-1, 0, 0, 0]


@pytest.mark.parametrize(
    ("dialect", "text", "first", "names"),
    [
        ("rust", "impl A {\n    fn a()\n        b();\n    }\n\n    fn c() {}\n}\n", (2, ")", "expected `{`"), "a c"),
        ("java", "class A {\n  void a() {\n    /* b\n  }\n\n  /** C. */\n  void c() {}\n}\n", (3, "/* b", "the comment is never closed"), "a c"),
        ("typescript", "class A {\n  a() {\n    b(`${d.\n  }\n\n  c() { return `e` }\n}\n", (3, "`${d.", "the string is never closed"), "a c"),
        ("typescript", "class A {\n  a() {\n    b())\n  }\n\n  c() {}\n}\n", (3, ")", "`)` closes nothing"), "a c"),
        ("python", "class A:\n    def a(self):\n        pass\n\n    def (self):\n        b()\n\n    def c(self): ...\n", (5, "def", "expected more after `def`"), "a c"),
        ("python", 'class A:\n    def a(self):\n        """B (c.\n\n        It\'s d, or `e\n\n    def c(self):\n        """F."""\n', (3, '"""B (c.\n\n        It\'s d, or `e', "the string is never closed"), "a c"),
        ("cpp", "namespace n {\nvoid a() {\n  b();\n\nvoid c() {\n}\n}\n", (2, "{", "`{` is never closed"), "a c"),
        ("ruby", "class A\n  def a\n    if b\n  end\n\n  def c\n  end\nend\n", (3, "b", "expected `end`"), "a c"),
    ],
    ids=range(8),
)  # fmt: skip
def test_the_error_is_at_its_place(dialect, text, first, names):
    assert faults(dialect, text)[0] == first
    symbols = surface_of(dialect, text.encode()).symbols
    assert [each.name for each in symbols if each.parent == 0] == names.split()


@pytest.mark.parametrize(
    ("dialect", "text", "lines"),
    [
        ("python", "class A:\n    def b(\n        self,\n    ) -\n\n\nclass C(A):\n    def d(self): ...\n", [1, 2, 7, 8]),
        ("go", "package a\n\nfunc b() {\n\tx := `\nOne\nTwo (\n\nfunc c() {\n\tf(`\nd\n`)\n}\n", [3, 8]),
        ("go", "package a\n\nfunc b() {\n\tf(`x\nfunc c() {\n\tf(`\nd\n`)\n}\n\nfunc e() {\n\tf(`\ng\n`)\n}\n", [3, 5, 11]),
        ("java", "class A {\n  void b() {\n    try {\n      c(d\n    }\n  }\n\n  void e() {}\n}\n", [1, 2, 8]),
    ],
    ids=range(4),
)  # fmt: skip
def test_a_statement_of_several_lines_spares_those_below(dialect, text, lines):
    assert [symbol.line for symbol in surface_of(dialect, text.encode()).symbols] == lines


def test_odd_indentation_elsewhere_is_not_blamed():
    odd = "  void a() {\n    if (b) {\n      c();\n  }\n  }\n"
    text = f"class A {{\n{odd}\n  void d() {{\n    e();\n\n  void f() {{\n  }}\n}}\n"
    assert faults("java", text) == [(8, "{", "`{` is never closed")]


def test_tabs_and_spaces_may_be_mixed():
    mixed = "    void a() {\n\t\tif (b) {\n            c();\n        }\n\t}\n"
    text = f"class A {{\n{mixed}\n    void d() {{\n        e();\n\n\tvoid f() {{\n    }}\n}}\n"
    assert faults("java", text) == [(8, "{", "`{` is never closed")]


def test_an_apostrophe_or_a_bracket_in_markup_is_text():
    text = "const a = <p>It is 'a :(</p>;\nfunction b() {\n  c(\n}\n"
    assert faults("tsx", text) == [(3, "(", "`(` is never closed")]


@pytest.mark.parametrize("dialect", SAMPLES)
def test_any_damage_leaves_facts_whose_places_are_in_the_text(dialect):
    chance, text = random.Random(2), SAMPLES[dialect].encode()
    for _ in range(30):
        at = chance.randrange(len(text))
        junk = chance.choice([b"", *(bytes([each]) for each in b"(){}[]\"'`\\\n.#/"), b"/*"])
        broken = text[:at] + junk + text[at + chance.choice([0, 1, 5, 40, 9999]) :]
        assert "not parsed" not in surface_of(dialect, broken).problem, broken
        facts = Facts(extract(dialect, broken).body)
        assert all(0 <= each.start <= each.end <= len(broken) for each in facts.faults), broken
        assert all(site.end <= len(broken) for name in facts.names for site in facts.sites(name))


@pytest.mark.parametrize(
    ("dialect", "text"),
    [
        ("python", "a.\n" * 3000),
        ("python", "".join(" " * depth + "if a\n" for depth in range(200))),
        ("typescript", "f(" * 3000),
        ("rust", 'fn f() {\n  let a = "\n' + '  g("b");\n' * 2000 + "}\n"),
    ],
    ids=range(4),
)
def test_a_text_that_is_all_errors_is_given_up_on(dialect, text):
    assert 0 < len(faults(dialect, text)) <= 200
