import pytest

from tests.support.java_moves import assert_moved, moves, project

CART = "public class Cart { public static int MAX; public static class Line {} }"
ITEM = "public class Item {}"


@pytest.mark.parametrize(
    ("user", "before", "after"),
    [
        ("c/U", "import a.Cart;\n\nclass U { Cart c; }", "import b.Cart;\n\nclass U { Cart c; }"),
        ("a/U", "class U { Cart c; }", "import b.Cart;\n\nclass U { Cart c; }"),
        (
            "test:a/U",
            "class U { int n = Cart.MAX; }",
            "import b.Cart;\n\nclass U { int n = Cart.MAX; }",
        ),
        ("b/U", "import a.Cart;\n\nclass U { Cart c; }", "class U { Cart c; }"),
        (
            "b/U",
            "import a.Cart.Line;\n\nimport static a.Cart.*;\n\nclass U { Line l; int n = MAX; }",
            "import b.Cart.Line;\n\nimport static b.Cart.*;\n\nclass U { Line l; int n = MAX; }",
        ),
        (
            "c/U",
            "import a.Cart;\nimport a.Item;\n\nclass U { Cart c; Item i; }",
            "import a.Item;\nimport b.Cart;\n\nclass U { Cart c; Item i; }",
        ),
        ("c/U", "import a.Cart; // why\n\nclass U {}", "import b.Cart; // why\n\nclass U {}"),
        ("c/U", "import a.*;\n\nclass U { Cart c; }", "import b.Cart;\n\nclass U { Cart c; }"),
        (
            "c/U",
            "import a.*;\n\nclass U { Cart c; Item i; }",
            "import a.*;\nimport b.Cart;\n\nclass U { Cart c; Item i; }",
        ),
        (
            "c/U",
            "class U { a.Cart.Line l; int n = a\n  .Cart.MAX; a.Item i; }",
            "class U { b.Cart.Line l; int n = b.Cart.MAX; a.Item i; }",
        ),
        (
            "a/U",
            "/** {@link Cart#MAX}, {@link #f(Cart)}, a.Cart and a Cart. */\nclass U {}",
            "/** {@link b.Cart#MAX}, {@link #f(b.Cart)}, b.Cart and a Cart. */\nclass U {}",
        ),
        (
            "a/U",
            "/** @see Cart */\nclass U { Cart c; }",
            "import b.Cart;\n\n/** @see Cart */\nclass U { Cart c; }",
        ),
        ("a/U", "/// A [Cart].\nclass U {}", "/// A [b.Cart].\nclass U {}"),
        ("a/U", "class U<Cart> { Cart c; }", None),
        ("a/U", "class U { class Cart {} Cart c; }", None),
        ("a/U", 'class U { String Cart = "Cart"; int n = Cart.length(); void Cart() {} }', None),
        (
            "c/U",
            "class U { enum E { Cart } int f(E e) { switch (e) { case Cart: } return 0; } }",
            None,
        ),
    ],
)
def test_a_user_of_a_moved_file_is_mended(bench, user, before, after):
    files = {"a/Cart": CART, "a/Item": ITEM, user: before}
    changed = {"a/Cart": None, "b/Cart": CART, user: after or before}
    assert_moved(bench, files, [("a/Cart", "b/Cart")], changed)


def test_a_moved_file_imports_its_old_neighbours_and_no_longer_its_new_ones(bench):
    body = "@Mark public class Cart { Item i; Tax t; Cart c; String s; }"
    files = {
        "a/Cart": f"import b.Tax;\n\n{body}",
        "a/Item": ITEM,
        "a/Mark": "public @interface Mark {}",
        "b/Tax": "public class Tax {}",
    }
    changed = {"a/Cart": None, "b/Cart": f"import a.Item;\nimport a.Mark;\n\n{body}"}
    assert_moved(bench, files, [("a/Cart", "b/Cart")], changed)


@pytest.mark.parametrize(
    ("name", "user", "imports", "added"),
    [
        ("Process", "b/U", "", "import java.lang.Process;\n\n"),
        (
            "List",
            "b/U",
            "import java.util.*;\n\n",
            "import java.util.List;\nimport java.util.*;\n\n",
        ),
        ("Tax", "b/U", "import d.*;\n\n", "import d.Tax;\nimport d.*;\n\n"),
        (
            "Tax",
            "c/U",
            "import b.*;\nimport d.*;\n\n",
            "import b.*;\nimport d.Tax;\nimport d.*;\n\n",
        ),
    ],
)
def test_a_type_that_arrives_hides_no_other(bench, name, user, imports, added):
    moved, body = f"public class {name} {{}}", f"class U {{ {name} x; }}"
    files = {
        f"a/{name}": moved,
        "b/Item": ITEM,
        "d/Tax": "public class Tax {}",
        user: imports + body,
    }
    changed = {f"a/{name}": None, f"b/{name}": moved, user: added + body}
    assert_moved(bench, files, [(f"a/{name}", f"b/{name}")], changed)


def test_a_moved_file_keeps_the_library_type_that_its_new_package_would_hide(bench):
    body = "class U { Process p; }"
    files = {"a/U": body, "b/Process": "public class Process {}"}
    changed = {"a/U": None, "b/U": f"import java.lang.Process;\n\n{body}"}
    assert_moved(bench, files, [("a/U", "b/U")], changed)


def test_a_folder_takes_its_packages_their_stars_and_their_exports_along(bench):
    module = "module shop {\n    exports %s;\n    opens %s.sub;\n    uses %s.Cart;\n}"
    user = "import %s.*;\n\nclass U { Cart c; }"
    own = {
        "Cart": "public class Cart { Hidden h; }",
        "Hidden": "class Hidden {}",
        "package-info": "/** Carts. */\nCLAUSE",
    }
    files = {f"a/{name}": body for name, body in own.items()} | {
        "a/sub/Item": "import a.Cart;\n\npublic class Item { Cart c; }",
        "c/U": user % "a",
        "module-info": module % ("a", "a", "a"),
    }
    changed = dict.fromkeys(short for short in files if short.startswith("a/"))
    changed |= {f"x/y/{name}": body for name, body in own.items()} | {
        "x/y/sub/Item": "import x.y.Cart;\n\npublic class Item { Cart c; }",
        "c/U": user % "x.y",
        "module-info": module % ("x.y", "x.y", "x.y"),
    }
    assert_moved(bench, files, [("a/", "x/y/")], changed)


def test_an_unused_star_of_an_emptied_package_still_compiles(bench):
    files = {"a/Item": ITEM, "c/U": "import a.*;\n\nclass U {}"}
    changed = {"a/Item": None, "b/Item": ITEM, "c/U": "import b.*;\n\nclass U {}"}
    assert_moved(bench, files, [("a/Item", "b/Item")], changed)


def test_a_package_annotation_is_imported(bench):
    files = {
        "a/Mark": "public @interface Mark {}",
        "a/package-info": "@Mark\nCLAUSE",
        "a/Item": ITEM,
    }
    bench.write(project(files)).edit(*moves(("a/Mark", "b/Mark")))
    assert (
        bench.text("src/main/java/a/package-info.java") == "@Mark\npackage a;\n\nimport b.Mark;\n"
    )


def test_files_enter_and_leave_the_unnamed_package(bench):
    files = {
        "Item": f"/* Licence */\n\n/** Doc. */\n{ITEM}",
        "U": "class U { Item i; }",
        "a/V": "class V {}",
    }
    changed = {
        "Item": None,
        "b/Item": f"/* Licence */\n\nCLAUSE\n\n/** Doc. */\n{ITEM}",
        "U": "import b.Item;\n\nclass U { Item i; }",
        "a/V": None,
        "V": "class V {}",
    }
    assert_moved(bench, files, [("Item", "b/Item"), ("a/V", "V")], changed)


@pytest.mark.parametrize(
    ("old", "new", "file", "package"),
    [
        ("src/shop/Item.java", "src/shop/deep/Item.java", None, "shop.deep"),
        ("src/shop", "src/org/shop", "src/org/shop/Item.java", "org.shop"),
        ("src", "lib", "lib/shop/Item.java", "shop"),
        ("src/shop", "src/main/java/shop", "src/main/java/shop/Item.java", "shop"),
        ("src/shop/Item.java", "core/src/test/java/x/Item.java", None, "x"),
    ],
)
def test_the_package_comes_from_the_source_root(bench, old, new, file, package):
    bench.write({"src/shop/Item.java": f"package shop;\n{ITEM}\n"}).edit(target=old, move=new)
    assert bench.text(file or new) == f"package {package};\n{ITEM}\n"


def test_a_namesake_in_another_module_is_not_taken_for_the_moved_type(bench):
    user = "import a.Item;\n\nclass U { Item i; }"
    bench.write(project({"a/Item": ITEM, "c/U": user, "web:a/Item": ITEM, "web:c/U": user}))
    bench.edit(*moves(("web:a/Item", "web:b/Item")))
    assert "import a.Item" in bench.text("src/main/java/c/U.java")
    assert "import b.Item" in bench.text("web/src/main/java/c/U.java")


def test_line_endings_and_odd_names_are_kept(bench):
    files = {"a/Café": "public class Café {}", "a/U": "class U { Café c; }"}
    bench.write({p: t.replace("\n", "\r\n").encode() for p, t in project(files).items()})
    bench.edit(*moves(("a/Café", "é/Café")))
    expected = "package a;\r\n\r\nimport é.Café;\r\n\r\nclass U { Café c; }\r\n"
    assert bench.text("src/main/java/a/U.java") == expected


@pytest.mark.parametrize(
    ("new", "said"),
    [
        ("a/Basket", "`rename` the type"),
        ("b/Item", "b already has a type Item, at src/test/java/b/Item.java:3"),
        ("new/Item", "cannot be part of a package's name"),
        ("my-shop/Item", "cannot be part of a package's name"),
        ("docs/Item.java", "is in no source root"),
        ("src/main/resources/a/Item.java", "would not be compiled"),
        ("Item", "unnamed package"),
        ("test:a/Item", "src/main/java/a/U.java:3 could not see"),
    ],
)
def test_a_destination_that_cannot_work_is_refused(bench, new, said):
    bench.write(project({"a/Item": ITEM, "a/U": "class U { Item i; }", "test:b/Item": ITEM}))
    assert said in bench.refusal(*moves(("a/Item", new)))


def test_a_clash_with_one_of_several_unread_stars_is_refused(bench):
    user = "import org.one.*;\nimport org.two.*;\n\nclass U { Item i; }"
    bench.write(project({"a/Item": ITEM, "b/U": user}))
    assert "import that one by name first" in bench.refusal(*moves(("a/Item", "b/Item")))
