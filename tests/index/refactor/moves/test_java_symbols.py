import pytest

from tests.support.java_moves import assert_moved, moves, project

CART = "public class Cart { Line l; }"


def test_the_only_type_of_a_file_takes_the_file_along(bench):
    item = "/* Licence */\nCLAUSE\n\npublic class Item {}\n// The end."
    files = {"a/Item": item, "a/U": "class U { Item i; }"}
    changed = {"a/Item": None, "b/Item": item, "a/U": "import b.Item;\n\nclass U { Item i; }"}
    assert_moved(bench, files, [("a/Item#Item", "b/Item")], changed)


def test_a_secondary_type_gets_a_file_with_the_licence_its_docs_and_its_imports(bench):
    line = (
        "/** Like a {@link Set}. */\n@Deprecated\nclass Line { List<File> l; int n = max(1, 2); }"
    )
    cart = "public class Cart { Line l; File f; }"
    files = {
        "a/Cart": "/* Licence */\nCLAUSE\n\nimport java.io.File;\nimport java.util.List;\n"
        "import java.util.Map;\nimport java.util.Set;\n\nimport static java.lang.Math.max;\n\n"
        f"{cart}\n\n{line}"
    }
    changed = {
        "a/Cart": f"/* Licence */\nCLAUSE\n\nimport java.io.File;\nimport java.util.Map;\n\n{cart}",
        "a/Line": "/* Licence */\nCLAUSE\n\nimport java.io.File;\nimport java.util.List;\n"
        f"import java.util.Set;\n\nimport static java.lang.Math.max;\n\n{line}",
    }
    assert_moved(bench, files, [("a/Cart#Line", "a/Line")], changed)


@pytest.mark.parametrize(
    ("star", "body"),
    [
        ("import java.util.*;", "List<String> l;"),
        ("import d.*;", "Tax t;"),
        ("import d.Tax.*;", "Rate r;"),
        ("import static d.Tax.*;", "int n = rate();"),
        ("import static java.lang.Math.*;", "double n = PI + max(1, 2);"),
    ],
)
def test_a_star_goes_with_the_only_code_that_needs_it(bench, star, body):
    tax = "public class Tax { public static int rate() { return 0; } public class Rate {} }"
    line = f"class Line {{ {body} }}"
    files = {"a/Cart": f"{star}\n\n{CART}\n\n{line}", "d/Tax": tax}
    changed = {"a/Cart": CART, "a/Line": f"{star}\n\n{line}"}
    assert_moved(bench, files, [("a/Cart#Line", "a/Line")], changed)


@pytest.mark.parametrize("imports", ["import java.util.Date;", "import java.util.*;"])
def test_a_name_that_the_destination_uses_otherwise_is_spelled_out(bench, imports):
    other = f"{imports}\n\nclass Other {{ Date d; }}"
    files = {
        "a/Cart": f"import java.sql.Date;\n\n{CART}\n\nclass Line {{ Date d; }}",
        "a/Other": other,
    }
    changed = {"a/Cart": CART, "a/Other": f"{other}\n\nclass Line {{ java.sql.Date d; }}"}
    assert_moved(bench, files, [("a/Cart#Line", "a/Other")], changed)


def test_a_public_type_leaves_its_secondary_types_behind(bench):
    files = {"a/Cart": "public class Cart {}\n\nclass Line { Cart c; }"}
    changed = {
        "a/Cart": "import b.Cart;\n\nclass Line { Cart c; }",
        "b/Cart": "public class Cart {}",
    }
    assert_moved(bench, files, [("a/Cart#Cart", "b/Cart")], changed)


def test_a_file_that_is_left_empty_goes(bench):
    files = {
        "a/Line": "import b.Tax;\n\nclass Line { Item i; Tax t; a.Line next; }",
        "a/Item": "public class Item {}",
        "b/Tax": "public class Tax {}",
    }
    tax = "import a.Item;\n\npublic class Tax {}\n\nclass Line { Item i; Tax t; b.Line next; }"
    assert_moved(bench, files, [("a/Line#Line", "b/Tax")], {"a/Line": None, "b/Tax": tax})


@pytest.mark.parametrize(
    ("target", "new", "said"),
    [
        ("a/Cart#Cart", "a/Other", "Cart is public, so its file has to be Cart.java"),
        ("a/Cart#Cart", "b/Basket", "Cart is public, so its file has to be Cart.java"),
        ("a/Cart#Line", "b/Line", "Line is package-private"),
        ("a/Cart#Line", "a/Other", "imports d.Line, so it cannot declare another Line"),
        ("a/Cart#Line", "d/Line", "d already has a type Line"),
        ("a/Cart#Line", "a/package-info", "not a place for compiled types"),
        ("a/Shape#Round", "a/Round", "is sealed with no `permits`"),
    ],
)
def test_a_type_that_cannot_go_there_is_refused(bench, target, new, said):
    files = {
        "a/Cart": f"{CART}\n\nclass Line {{}}",
        "a/Other": "import d.Line;\n\nclass Other { Line l; }",
        "a/Shape": "sealed class Shape {}\n\nfinal class Round extends Shape {}",
        "d/Line": "public class Line {}",
    }
    assert said in bench.write(project(files)).refusal(*moves((target, new)))
