import pytest

from tests.support.java_moves import doubts, moves, project

CART = "public class Cart { public static class Line {} }"
OLD = "names Cart by its old package"
SPRING = "import org.springframework.*;\n\n"
SERVICE = SPRING + "@Service public class Cart {}"
APP = SPRING + "@SpringBootApplication public class App {}"
MOVE = moves(("org/a/Cart", "org/b/Cart"))
RESOURCES = "src/main/resources"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (f"{RESOURCES}/web.xml", "<web><class>org.%s.Cart</class><c>org.%s.Cart$Line</c></web>"),
        (
            f"{RESOURCES}/carts.xml",
            '<!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "">\n'
            '<mapper namespace="org.%s.Cart"><select id="x" resultType="org.%s.Cart"/></mapper>',
        ),
        ("src/main/kotlin/U.kt", "import org.%s.Cart\nimport org.%s.Cart.Line\n\nval c = Cart()"),
    ],
)
def test_a_name_that_is_certain_is_mended(bench, path, text):
    pom = "<project><dependency><artifactId>mybatis</artifactId></dependency></project>"
    cart = f"import org.apache.ibatis.annotations.Mapper;\n\n{CART}"
    bench.write(project({"org/a/Cart": cart, "pom.xml": pom, path: text % ("a", "a")}))
    assert doubts(bench.data(*MOVE)) == []
    assert bench.text(path) == text % ("b", "b") + "\n"


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"c/U": 'class U { String s = "org.a.Cart$Line"; }'}, f"U.java: {OLD}"),
        ({"c/U": 'class U { String s = "Lorg/a/Cart;"; }'}, f"U.java: {OLD}"),
        ({"c/U": 'class U { String s = "at\\norg.a.Cart.go"; }'}, f"U.java: {OLD}"),
        ({"c/U": 'class U { String s = "org.a.CartTest, xorg.a.Cart, org.ab and Cart"; }'}, ""),
        ({f"{RESOURCES}/app.properties": "cart=org.a.Cart"}, f"app.properties: {OLD}"),
        ({f"{RESOURCES}/META-INF/services/x.Shop": "org.a.Cart"}, f"x.Shop: {OLD}"),
        (
            {f"{RESOURCES}/META-INF/services/org.a.Cart": "x.Y"},
            f"Cart.java: {RESOURCES}/META-INF/services/org.a.Cart bears its old name",
        ),
        (
            {f"{RESOURCES}/org/a/Cart.hbm.xml": "<a/>"},
            "Cart.java: Cart.hbm.xml is looked for beside it, so it belongs in org/b/",
        ),
        ({"CHANGES.md": "Added org.a.Cart."}, ""),
        ({"pom.xml": "<project><groupId>org.a</groupId><name>org.a</name></project>"}, ""),
        (
            {f"{RESOURCES}/beans.xml": '<scan base="org.a"/>'},
            "beans.xml: names a package that Cart leaves",
        ),
        (
            {"c/U": '@Before("execution(* org.a..*(..))") class U {}'},
            "U.java: names a package that Cart leaves",
        ),
        (
            {"org/a/Cart": 'public class Cart { Object o = getClass().getResource("x"); }'},
            "Cart.java: looks in the folder of another package now",
        ),
        ({"org/a/Cart": 'public class Cart { Object o = Cart.class.getResource("/x"); }'}, ""),
        (
            {"org/a/U": "class U { Object o = Cart.class.getPackage(); }"},
            "U.java: gives another package now",
        ),
        (
            {"org/a/Cart": "public class Cart { native void f(); }"},
            "Cart.java: its C function bears the old package",
        ),
        (
            {"c/U": "import org.a.QCart;\n\nclass U { QCart q; }"},
            "U.java: may be generated from Cart, in its new package",
        ),
        (
            {"org/a/Cart": "public class Cart { Object o = BuildInfo.VERSION; }"},
            "Cart.java: is not in the workspace; if it is generated, it needs an import",
        ),
        ({"org/a/Cart": "public class Cart { Object o = new AutoValue_Cart(); }"}, ""),
        (
            {"org/a/package-info": "@XmlSchema\nCLAUSE"},
            "Cart.java: loses @XmlSchema of org.a.package-info",
        ),
        ({"org/a/package-info": "@NullMarked\nCLAUSE"}, ""),
        (
            {"module-info": "module shop { exports org.a; }"},
            "module-info.java: Cart goes to a package that this module does not export",
        ),
        (
            {"src/main/kotlin/U.kt": "package org.a\n\nval c = Cart()"},
            "U.kt: in another language, which needs an import of it",
        ),
        (
            {"org/a/App": APP, "org/a/Cart": SERVICE},
            "Cart.java: Cart leaves the packages that App scans",
        ),
        ({"org/App": APP, "org/a/Cart": SERVICE}, ""),
        ({"org/a/App": APP}, ""),
        ({"c/U": '@ComponentScan("org.a") class U {}'}, ""),
        (
            {"c/U": '@ComponentScan("org.a") class U {}', "org/a/Cart": SERVICE},
            "U.java: names a package that Cart leaves",
        ),
        ({"org/a/U": '@ComponentScan("org") class U {}', "org/a/Cart": SERVICE}, ""),
        ({"src/site/index.xml": '<scan base="org.a"/>'}, ""),
        (
            {
                "org/a/Cart": APP.replace("App ", "Cart "),
                "org/a/web/Shop": "@Controller class Shop {}",
            },
            "Cart.java: Shop leaves the packages that Cart scans",
        ),
    ],
)
def test_what_may_rest_on_the_package_is_a_doubt(bench, files, said):
    bench.write(project({"org/a/Cart": CART, "org/a/Item": "public class Item {}"} | files))
    assert doubts(bench.data(*MOVE)) == ([said] if said else [])


@pytest.mark.parametrize(
    ("dependency", "said"),
    [("", ["U.java: needs web/src/main/java on the class path of src/main/java"]), ("web", [])],
)
def test_another_module_has_to_be_a_dependency(bench, dependency, said):
    pom = f"<project><dependency><artifactId>{dependency}</artifactId></dependency></project>"
    bench.write(project({"a/Cart": CART, "a/U": "class U { Cart c; }", "pom.xml": pom}))
    assert doubts(bench.data(*moves(("a/Cart", "web:a/Cart")))) == said


def test_a_test_that_joins_the_main_code_may_lack_its_library(bench):
    test = "import java.util.List;\nimport org.junit.Test;\n\nclass T { @Test void f(List l) {} }"
    bench.write(project({"a/Cart": CART, "test:a/T": test}))
    assert doubts(bench.data(*moves(("test:a/T", "a/T")))) == [
        "T.java: its library may not be on the class path of src/main/java"
    ]


@pytest.mark.parametrize(
    ("marks", "is_doubted"),
    [
        ("@SpringBootTest", True),
        ("@SpringBootTest @ContextConfiguration(classes = Extra.class)", True),
        ("@SpringBootTest(classes = Extra.class)", False),
    ],
)
def test_a_test_looks_for_its_application_unless_it_names_one(bench, marks, is_doubted):
    test = f"{SPRING}{marks} class T {{}}"
    bench.write(project({"org/a/App": APP, "test:org/a/T": test}))
    said = doubts(bench.data(*moves(("test:org/a/T", "test:org/b/T"))))
    assert ("T.java: T leaves the packages that App scans" in said) == is_doubted


@pytest.mark.parametrize(
    ("moved", "found_by"),
    [
        (["Carts"], "Carts"),
        (["CartsImpl"], "Carts"),
        (["SalesImpl"], "Sales"),
        (["Carts", "CartsImpl"], ""),
        (["ShopImpl"], ""),
    ],
)
def test_a_repository_s_own_code_has_to_stay_beside_it(bench, moved, found_by):
    data = "import org.springframework.data.repository.Repository;\n\n"
    files = {f"a/{n}Impl": f"public class {n}Impl {{}}" for n in ("Carts", "Sales", "Shop")}
    files |= {f"a/{n}": f"public interface {n} {{}}" for n in ("Sales", "Shop")}
    files["a/Carts"] = data + "public interface Carts extends Repository<Long, Long>, Sales {}"
    answer = bench.write(project(files)).data(*moves(*((f"a/{n}", f"b/{n}") for n in moved)))
    said = f"{moved[0]}.java: Spring Data looks for {found_by}Impl in the package of {found_by}"
    assert doubts(answer) == ([said] if found_by else [])
