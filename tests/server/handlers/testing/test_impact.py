"""What `impact` says without a coverage map."""

import pytest

from lodemap_server.handlers.testing import reach
from tests.support.sample_projects import SHOP, chosen, replace, undo


@pytest.fixture
def shop(project):
    return project.write(SHOP).commit()


def test_an_edit_gives_its_symbols_callers_and_tests_nearest_first(shop):
    assert shop.ask("impact") == "tests: none (resolution none)\nnothing has changed"
    replace(shop, "shop/rules.py", "count > LIMIT", "count >= LIMIT")
    assert shop.ask("impact").split("\n") == [
        "shop/rules.py +1 -1 is_bulk",
        "callers outside tests: 2",
        " shop/rules.py:8 discount",
        " shop/cart.py:5 Cart.total (2 calls away)",
        "tests: 3 in 2 files (resolution symbol; pytest, coverage: line, no map yet)",
        " uses is_bulk:",
        "  tests/test_rules.py::test_is_bulk",
        " reaches is_bulk through Cart.total:",
        "  tests/test_cart.py::test_bulk",
        "  tests/test_cart.py::test_small",
    ]
    assert "cut short: 1 of 3 ids; raise limit" in shop.ask("impact", limit=1)


def test_targets(shop):
    answer = shop.answer("impact", targets="Cart.label")
    assert [each.name for each in answer.implementations] == ["GiftCart.label"]
    assert chosen(shop, targets="shop/cart.py:9") == ("symbol", {"test_label"})
    assert chosen(shop, targets="tests/test_cart.py::test_bulk") == ("symbol", {"test_bulk"})
    assert chosen(shop, targets="shop/rules.py")[1] == {"test_is_bulk", "test_small", "test_bulk"}
    assert shop.ask("impact", targets="unused").endswith("no test reaches this")
    assert shop.ask("impact", targets="label").startswith("ambiguous: 2 candidates")
    assert "did you mean discount" in shop.refusal("impact", targets="discont")
    assert "one of them" in shop.refusal("impact", targets="Cart", base="main")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("Bulk pays less.", "Less."),
        lambda text: text.replace("return 0\n", "return 0  # None.\n\n"),
        lambda text: f'"""Rules."""\n{text}',
    ],
)
def test_comments_select_nothing(shop, save):
    file = shop.root / "shop/rules.py"
    file.write_text(save(file.read_text()))
    assert chosen(shop) == ("none", set())
    assert "(comments only)" in shop.ask("impact")


def test_a_hash_in_a_string_is_no_comment(shop):
    replace(shop, "shop/cart.py", '"cart"', '"""cart\n\n# a"""')
    shop.commit()
    for old, new in ("# a", "# b"), ("cart\n\n", "cart\n"):
        replace(shop, "shop/cart.py", old, new)
        assert chosen(shop) == ("symbol", {"test_label"})
        undo(shop)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_line_endings_and_encodings_are_no_change(shop, encoding):
    file = shop.root / "shop/cart.py"
    text = file.read_text().replace("\n", "\r\n")
    file.write_bytes(text.encode(encoding))
    assert shop.answer("impact").files == []
    file.write_bytes(text.replace('"cart"', '"é"').encode(encoding))
    assert shop.ask("impact").startswith("shop/cart.py +1 -1 Cart.label\n")


def test_untracked_deleted_and_removed(shop):
    shop.write({"tests/test 新.py": "def test_new():\n    pass\n", "shop/__pycache__/a.pyc": b"\0"})
    assert shop.ask("impact").startswith("tests/test 新.py added +2 -0 test_new\n")
    assert chosen(shop) == ("symbol", {"test_new"})
    undo(shop)
    (shop.root / "shop/rules.py").unlink()
    assert shop.ask("impact").startswith("shop/rules.py deleted +0 -16 -LIMIT, -is_bulk")
    assert chosen(shop)[1] >= {"test_cart.py", "test_rules.py"}
    undo(shop)
    replace(shop, "shop/cart.py", "def total", "def sum")
    assert chosen(shop)[1] >= {"test_small", "test_bulk"}


def test_what_cannot_be_followed_widens_and_says_why(shop):
    shop.write({"shop/q.sql": "select 1", "uv.lock": "a", "shop/logo.png": b"\0\1"}).commit()
    for path, resolution, why in [
        ("shop/q.sql", "project", "shop/q.sql is a data file"),
        ("shop/logo.png", "project", "shop/logo.png is a data file"),
        ("uv.lock", "full", "uv.lock is a build file"),
    ]:
        shop.write({path: (shop.root / path).read_bytes() + b"2"})
        assert chosen(shop) == (resolution, {"all of ."})
        assert why in shop.ask("impact")
        undo(shop)
    assert shop.answer("impact").files == []
    shop.write({"README.md": "# The shop\n"})
    assert chosen(shop) == ("none", set())


def test_constants_fixtures_and_conftest(shop):
    replace(shop, "shop/rules.py", "LIMIT = 3", "LIMIT = 4")
    assert chosen(shop)[1] == {"test_is_bulk", "test_small", "test_bulk"}
    undo(shop)
    replace(shop, "tests/conftest.py", "Cart()", "None")
    assert chosen(shop)[1] == {"test_label", "test_small", "test_bulk"}
    assert "uses the fixture cart" in shop.ask("impact")
    for new in (
        "pytest.register_assert_rewrite('a')\n@pytest.fixture",
        "@pytest.fixture(autouse=True)",
    ):
        undo(shop)
        replace(shop, "tests/conftest.py", "@pytest.fixture", new)
        assert chosen(shop)[1] >= {"test_cart.py", "test_rules.py"}
        assert "tests/conftest.py" in shop.answer("impact").tests[-1].reason


def test_a_syntax_error_reaches_every_importer(shop):
    replace(shop, "shop/rules.py", "return 1\n", "return (\n")
    assert chosen(shop)[1] >= {"test_cart.py", "test_rules.py"}


def test_inherited_tests_set_up_and_operators(project):
    project.write(
        {
            "money.py": "class Money:\n    def __eq__(self, o): return True\ndef zero(): return 0\ndef one(): return 1\n",
            "test_money.py": """\
                from unittest import TestCase
                from money import Money, one, zero
                class Shared:
                    def test_zero(self): assert zero() == 0
                class TestA(Shared, TestCase):
                    def setUp(self): self.one = one()
                class TestB(Shared, TestCase):
                    def test_equal(self): assert Money() == 1
                """,
        }
    )

    def ids(target):
        return {
            test.id.partition("::")[2] for test in project.answer("impact", targets=target).tests
        }

    assert ids("zero") == {"TestA::test_zero", "TestB::test_zero"}
    assert ids("money.one") == {"TestA"}
    assert ids("__eq__") == {"TestB::test_equal"}


def test_decorators_that_wrap_register_or_serve_templates(project):
    project.write(
        {
            "text.py": """\
                from tools import app, lazy, register
                @lazy
                def slug(text): return text
                def title(text): return slug(text)
                @register.filter("loud")
                def shout(text): return text
                @app.route("/")
                def home(): return ""
                """,
            "base.html": "<p>{{ name|loud }}</p>",
            "page.html": "{% extends 'base.html' %}",
            "test_text.py": """\
                from text import slug
                def test_slug(): slug("a")
                def test_inline(): render("{{ a|loud }}")
                def test_page(): render_file("page.html")
                def test_other(): render("{{ a|louder }} is loud")
                """,
        }
    )
    assert chosen(project, targets="text.slug")[1] == {"test_slug"}
    assert chosen(project, targets="shout")[1] == {"test_inline", "test_page"}
    assert chosen(project, targets="home")[1] == {"test_text.py"}


def test_an_override_is_reached_only_by_way_of_its_class(project):
    callers = "".join(f"def draw{n}(shape: Shape): shape.area()\n" for n in range(5))
    project.write(
        {
            "shapes.py": f"""\
class Shape:
    def area(self): return 0
class Circle(Shape):
    def __init__(self): pass
    def area(self): return 3
class Square(Shape):
    def area(self): return super().area()
def make(kind=Circle): return kind()
{callers}""",
            "test_shapes.py": """\
                from shapes import *
                def test_circle(): draw1(Circle())
                def test_made(): draw2(make())
                def test_square(): draw1(Square())
                """,
        }
    )
    for target in "Circle.area", "Circle.__init__":
        assert chosen(project, targets=target)[1] == {"test_circle", "test_made"}
    assert "test_square" in chosen(project, targets="Shape.area")[1]


def test_a_walk_that_cannot_end_takes_all_and_lists_the_nearest(shop, monkeypatch):
    monkeypatch.setattr(reach, "_MOST_STEPS", 0)
    answer = shop.answer("impact", targets="is_bulk")
    assert (answer.resolution, len(answer.whole)) == ("project", 1)
    assert answer.tests[0].id == "tests/test_rules.py::test_is_bulk"
    assert "the nearest" in answer.caveats[0]


def test_one_rule_knows_the_tests_of_every_language(project):
    project.write(
        {
            "go/go.mod": "module a\n",
            "go/a.go": "package a\nfunc F() {}\n",
            "go/a_test.go": 'package a\nimport "testing"\nfunc TestF(t *testing.T) { F() }\n',
            "py/a.py": "def f(): pass\n",
            "py/test_a.py": "from a import f\ndef test_f(): f()\n",
            "ts/package.json": '{"devDependencies": {"vitest": "4"}}',
            "ts/a.ts": "export function f() {}\n",
            "ts/a.spec.ts": "import { f } from './a';\ntest('calls f', () => { f(); });\n",
            "rs/Cargo.toml": '[package]\nname = "a"\n',
            "rs/src/lib.rs": "fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn calls() { super::f(); }\n}\n",
        }
    )
    targets = ["go/a.go#F", "py/a.py#f", "ts/a.ts#f", "rs/src/lib.rs#f"]
    answer = project.answer("impact", targets=targets)
    assert not answer.callers and {test.id for test in answer.tests} == {
        "go/a_test.go::TestF",
        "py/test_a.py::test_f",
        "ts/a.spec.ts::calls f",
        "rs/src/lib.rs::tests::calls",
    }


def test_base(shop):
    shop.git("checkout", "-qb", "work")
    replace(shop, "shop/cart.py", '"cart"', '"basket"')
    shop.commit()
    shop.git("checkout", "-q", "main")
    replace(shop, "shop/rules.py", "= 3", "= 9")
    shop.commit()
    shop.git("checkout", "-q", "work")
    assert chosen(shop) == ("none", set())
    assert (
        chosen(shop, base="main") == chosen(shop, base="main...HEAD") == ("symbol", {"test_label"})
    )
    for base in "nope", "--output=written", "-x":
        assert "names no commit" in shop.refusal("impact", base=base)
    assert not (shop.root / "written").exists()


def test_without_git_or_a_commit(project):
    assert "no git repository" in project.write(SHOP).refusal("impact")
    project.git("init", "-q")
    assert project.answer("impact").files_total == len(SHOP)


def test_no_filter_of_the_repository_runs(shop):
    shop.write({".gitattributes": "*.py filter=mark\n"}).commit()
    shop.git("config", "filter.mark.clean", "touch ran; cat")
    replace(shop, "shop/cart.py", '"cart"', '"card"')
    assert chosen(shop) == ("symbol", {"test_label"})
    assert not (shop.root / "ran").exists()


def test_a_root_below_the_top_and_a_submodule(new_project):
    search_index = new_project("library").write({"lib.py": "def f():\n    return 1\n"}).commit()
    top = (
        new_project("top")
        .write(
            {"app/test_a.py": "from vendored.lib import f\ndef test_f():\n    f()\n", "b.py": ""}
        )
        .commit()
    )
    top.git("submodule", "add", "-q", str(search_index.root), "app/vendored")
    top.commit().write({"b.py": "x = 1\n"})
    app = new_project("top/app")
    replace(app, "vendored/lib.py", "1", "2")
    assert [file.path for file in app.answer("impact").files] == ["vendored/lib.py"]
    assert chosen(app) == ("symbol", {"test_f"})


PROJECTS = {
    "py": ("pyproject.toml", '[project]\nname = "My_Core"', '[project]\nname = "app"\ndependencies = ["my-core>=1"]'),
    "ts": ("package.json", '{"name": "@a/core"}', '{"dependencies": {"@a/core": "workspace:*"}}'),
    "go": ("go.mod", "module a/core\n", "module a/app\nrequire (\n\ta/core v0.0.0\n)\n"),
    "rs": ("Cargo.toml", '[package]\nname = "core"', '[package]\nname = "app"\n[dependencies]\nc = { package = "core", path = "../core" }'),
    "java": ("pom.xml", '<project xmlns="p"><artifactId>core</artifactId></project>', "<project><dependencies><dependency><artifactId>core</artifactId></dependency></dependencies></project>"),
    "cs": ("A.csproj", "<Project/>", '<Project><ItemGroup><ProjectReference Include="..\\core\\A.csproj"/></ItemGroup></Project>'),
}  # fmt: skip


@pytest.mark.parametrize("extension", PROJECTS)
def test_the_owner_and_the_projects_that_need_it(project, extension):
    manifest, core, app = PROJECTS[extension]
    for folder, text in {"core": core, "app": app, "other": "{ broken"}.items():
        project.write(
            {f"{folder}/{manifest}": f"\ufeff{text}", f"{folder}/tests/a_test.{extension}": ""}
        )
    project.commit().write({"core/data.csv": "1"})
    assert "project: core; needed by app" in project.ask("impact")
    assert chosen(project) == ("project", {"all of core", "all of app"})
    assert "3 projects: app, core, other" in project.refusal("check")


def test_a_dependent_whose_imports_lead_nowhere_is_taken_whole(project):
    project.write(
        {
            "core/package.json": '{"name": "core", "main": "dist/x.js"}',
            "core/code/a.js": "export function f() {}\n",
            "app/package.json": '{"dependencies": {"core": "*"}}',
            "app/a.test.js": 'import { f } from "core";\ntest("f", () => f());\n',
        }
    )
    assert "all of app" in chosen(project, targets="core/code/a.js#f")[1]


def test_notes_appear_on_the_changed_symbols(shop):
    shop.answer("remember", text="Bulk starts above the limit, by contract.", anchors=["is_bulk"])
    replace(shop, "shop/rules.py", "count > LIMIT", "count >= LIMIT")
    assert "by contract" in shop.ask("impact")


SPEC = (
    "describe A do\n  it('goes') { A.new.go }\n  context 'b' do\n    it('stops') {}\n  end\nend\n"
)
RUBY = {"app/a.rb": "class A\n  def go; end\nend\n", "test/a_test.rb": SPEC}


@pytest.mark.parametrize("manifests", [{}, {"package.json": "{}", "pyproject.toml": ""}])
def test_a_project_in_another_language_is_not_named(project, manifests):
    project.write(RUBY | manifests | {"app/x.js": "f(1)\n", "bin/tool.py": "f(1)\n"})
    assert project.answer("impact", targets="A.go").projects == []
    assert len(project.answer("impact", targets="app/x.js").projects) == 1


def test_tests_that_share_an_id_are_each_counted(project):
    php = "<?php test('a', function () { go(); }); test('b', function () {}); function c() {}\n"
    spec = SPEC.replace("describe A", 'describe "#{A}"')
    project.write(
        RUBY | {"test/a_test.rb": spec, "b.php": "<?php function go() {}\n", "tests/BTest.php": php}
    )
    for target in "A.go", "b.php#go":
        assert "\ntests: 2 in 1 file (" in project.ask("impact", targets=target)
