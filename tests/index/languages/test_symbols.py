import ast
import sysconfig
import tokenize
from pathlib import Path

import pytest

from lodemap_index.db.query import prelude_of
from lodemap_index.files.text.decoding import decode
from lodemap_index.languages.registry import LANGUAGES
from lodemap_index.model.facts import unpack_surface
from lodemap_index.syntax.parsing import extract

LIBRARY = Path(sysconfig.get_path("stdlib"))


def surface(dialect, text):
    return unpack_surface(extract(dialect, text.encode()).surface)


@pytest.mark.parametrize("package", ["asyncio", "email", "importlib", "unittest", "logging"])
def test_extents_agree_with_cpythons_parser(package):
    paths = list((LIBRARY / package).glob("*.py"))
    assert paths
    for path in paths:
        with tokenize.open(path) as file:
            tree = ast.parse(file.read())
        kinds = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
        expected = {
            (n.name, n.lineno, n.end_lineno) for n in ast.walk(tree) if isinstance(n, kinds)
        }
        symbols = unpack_surface(extract("python", decode(path.read_bytes())).surface).symbols
        found = {
            (s.name, s.line, s.end_line)
            for s in symbols
            if s.kind in ("class", "function", "method", "property")
        }
        assert found == expected, path


def test_a_trailing_comment_is_not_part_of_a_function():
    (symbol,) = surface("python", "def f():\n    return (\n1)\n    # after\n").symbols
    assert (symbol.line, symbol.end_line) == (1, 3)


def test_overloads_accessors_and_arrows_are_distinct_symbols(project):
    project.write(
        {
            "a.ts": """\
                export function pick(a: string): string;
                export function pick(a: number): number;
                export function pick(a: any) { return a; }
                class Box {
                  get size() { return 1; }
                  set size(n) {}
                }
                const f = () => 1;
                """
        }
    )
    items = [(i.name, i.kind, i.line) for i in project.answer("outline", path="a.ts").symbols]
    assert items == [
        *[("pick", "function", line) for line in (1, 2, 3)],
        ("Box", "class", 4),
        *[("size", "property", line) for line in (5, 6)],
        ("f", "function", 8),
    ]
    assert project.ask("read", targets=["a.ts#Box.size@2"]) == "a.ts:6\n  set size(n) {}"
    assert project.ask("read", targets=["pick"]).startswith("a.ts:1-3\n")
    assert "choose from @1 to @3" in project.refusal("read", targets=["a.ts#pick@4"])


def test_test_titles_are_symbols_but_do_not_make_a_class_ambiguous(project):
    project.write(
        {
            "cart.js": "export class Cart {}",
            "cart.test.js": """\
                describe("Cart", () => {
                  it("adds a.b / c", () => {});
                  test.each([1])("totals", async () => {});
                });
                """,
        }
    )
    assert {"Cart.adds a.b / c", "Cart.totals"} < project.names()
    assert project.ask("read", targets=["adds a.b / c"]).startswith("cart.test.js:2\n")
    assert project.ask("definition", target="Cart") == "cart.js:1 export class Cart"


@pytest.mark.parametrize(
    "broken", ["x = f(", "def g(:", "if x", "y = [1, 2", 's = "abc', "x = {", "self."]
)
def test_a_python_syntax_error_keeps_the_rest(broken):
    found = surface(
        "python",
        f"class A:\n    def one(self):\n        {broken}\n        return 1\n\n    def two(self):\n        pass\n\ndef three():\n    pass\n",
    )
    assert {"A", "one", "two", "three"} <= {symbol.name for symbol in found.symbols}
    assert found.problem.startswith("syntax error at line")


@pytest.mark.parametrize("broken", ["const x = f(", "if (x) {", "y = [1, 2", "if (x", "this."])
def test_a_typescript_syntax_error_keeps_the_rest(broken):
    found = surface(
        "typescript",
        f"class A {{\n  one() {{\n    {broken}\n    return 1;\n  }}\n  two() {{}}\n}}\nfunction three() {{}}\n",
    )
    assert {"A", "one", "two", "three"} <= {symbol.name for symbol in found.symbols}


@pytest.mark.parametrize(
    ("dialect", "text"),
    [
        ("python", "class A:\n    def f(self):\n        (a.\n    b)\n    def last(self): ...\n"),
        ("typescript", "const m = load<typeof import('x')>()\nfunction last() {}"),
        ("typescript", "interface A<in out T> {}\nexport type * from './b'\nfunction last() {}"),
    ],
)
def test_valid_code_that_the_grammar_lacks_is_no_error(dialect, text):
    found = surface(dialect, text)
    assert (found.problem, found.symbols[-1].name) == ("", "last")


def test_a_broken_file_is_flagged_where_it_matters(project):
    project.write({"a.py": "def f(): ...\n", "b.py": "from a import f\nf(1 2 3 $)\n", "c.py": "$"})
    assert (
        "uses may be missed in b.py (syntax error at line 2)\n"
        in project.ask("references", target="f") + "\n"
    )
    assert "symbols may be missing" in project.ask("outline", path="b.py")
    assert "parsed in part: 2" in project.ask("index") + project.ask("status")


@pytest.mark.parametrize("name", ["a.py", "a.ts"])
@pytest.mark.parametrize(
    "deep",
    ["[" * 5000 + "]" * 5000, "f()" + ".g()" * 8000, "1" + "+1" * 20000],
    ids=["brackets", "calls", "sums"],
)
def test_deep_nesting_costs_at_most_its_own_statement(project, name, deep):
    declare = "def f(): ..." if name == "a.py" else "function f() {}"
    project.write({name: f"x = {deep}\n{declare}\nf()\n"})
    assert f"{name}:3" in project.uses("f")


def test_cycles_of_imports_bases_and_values_end(project):
    chain = "".join(f"v{n + 1} = v{n}\n" for n in range(2000))
    project.write(
        {
            "a.py": "from b import *\nfrom b import x\nclass A(B):\n    def m(self): return self.m().m()\n",
            "b.py": f"from a import *\nfrom a import x\nclass B(A): ...\nx.m()\nv0 = A()\n{chain}v2000.m()\n",
        }
    )
    answer = project.answer("references", target="A.m")
    assert answer.total + answer.possible_total == 4


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_every_grammar_loads_and_every_prelude_parses(language):
    for dialect in language.dialects:
        assert surface(dialect, "").problem == ""
    if language.prelude:
        prelude = prelude_of(language)
        found = unpack_surface(extract(prelude.entry.dialect, prelude.text()).surface)
        assert found.problem == ""
        named = {
            language.root,
            language.sequence,
            language.record,
            language.string,
            *language.primitives,
        }
        fold = str.lower if language.ignores_case else str
        assert named - {""} <= {fold(symbol.name) for symbol in found.symbols}
