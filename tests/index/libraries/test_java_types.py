"""Types flow through Java's installed classes."""

import pytest

from tests.index.libraries.java_installs import machine, pom, sources
from tests.index.libraries.python_installs import place

WEB = sources(
    "org.web",
    """
    public class Log { public void say(long n) {} public void say(Object o) {} public void say(String... all) {} private void say(Thread t) {} public static int level; }
    public class Tasks { public void go(Runnable r) {} public <T> T go(Supplier<T> s) {} public static String of(Object o) {} public static Integer of(Number n) {} }
    public interface Spec<S extends Spec<S>> { S header(); static Spec<?> get() {} }
    public @interface Route { String path(); }
    public abstract class Handler<T> { public abstract void handle(T item); private void stop() {} }
    public class Pair extends Half {} class Half { public int left; }
    public class Beans { public static <T> T find() {} public static <T> T find(Class<T> kind) {} public static <T, C extends List<T>> C fill(List<T> from, Supplier<C> made) {} }
    public class Bag<E> implements List<E> {}
    """,
)  # fmt: skip
HEAD = """\
package org.shop;
import java.util.*;
import java.util.function.*;
import org.web.*;
import static java.util.stream.Collectors.*;
import static org.web.Log.level;
"""
OURS = """\
package org.shop;
class Item { int price() { return 0; } }
class Decoy { int price() { return 0; } }
record Line(Item item) {}
enum Size { BIG; int price() { return 0; } }
"""


@pytest.fixture
def app(project, tmp_path, monkeypatch):
    maven = machine(tmp_path, monkeypatch).add("org:web:1", files=WEB)
    split = sources("org.web", "public class Extra {}") | sources(
        "org.shop", "public class Base {}"
    )
    maven.add("org:extra:1", files=split)
    return project.write(
        {"pom.xml": pom("my:app:1", "org:web:1", "org:extra:1"), "Item.java": OURS}
    )


def meant(app, code, word):
    given = "List<Item> items, Map<String, Item> map, Log log, Tasks tasks, Integer boxed"
    app.write({"App.java": f"{HEAD}class App<V> {{ V v; void run({given}) {{ {code}; }} }}\n"})
    answer = app.answer("definition", target=place(app, "App.java", word))
    return [f"{each.name} {each.signature}" for each in answer.definitions]


FLOWS = (
    "items.get(0).price()",
    "for (var item : items) item.price()",
    "items.stream().map(each -> each).first().price()",
    "items.stream().collect(toList()).get(0).price()",
    "items.stream().collect(groupingBy(each -> each.price(), toList()))",
    "items.stream().collect(groupingBy(Object::toString, toList())).get(1).get(0).price()",
    "map.entries().stream().map(Map.Entry::getValue).first().price()",
    "items.stream().map(List::of).first().get(0).price()",
    "List.of(new Item[0]).get(0).price()",
    "List.of(new Line(null)).stream().map(Line::item).first().price()",
    "Beans.fill(items, Bag::new).get(0).price()",
    "var item = switch (1) { default: yield items.get(0); }; item.price()",
    "Function<Item, Integer> cost = (each -> each.price())",
    "items.remove(0).price()",
    "tasks.go(() -> new Item()).price()",
    "Beans.find(Item.class).price()",
)
LIBRARYS = (
    ("log.say(1)", "say", "say(long n)"),
    ("log.say(boxed)", "say", "say(Object o)"),
    ('log.say("a")', "say", "say(Object o)"),
    ('log.say("a", "b")', "say", "say(String... all)"),
    ("log.say(new Thread())", "say", "say(Object o)"),
    ("log.say(v)", "say", "say(Object o)"),
    ("items.remove(boxed)", "remove", "remove(Object o)"),
    ("tasks.go(() -> { items.get(0); })", "go", "go(Runnable r)"),
    ("tasks.go(() -> log.say(1))", "go", "go(Runnable r)"),
    ("tasks.go(() -> items.get(0))", "go", "go(Supplier<T> s)"),
    ("List.of(1).stream().map(Tasks::of)", "of", "of(Number n)"),
    ("List.of(1).get(0).intValue()", "intValue", "Integer.intValue"),
    ("Spec.get().header().header()", "header", "Spec.header"),
    ("v.toString()", "toString", "Object.toString"),
    ("super.toString()", "toString", "Object.toString"),
    ("Size.BIG.name().length()", "length", "String.length"),
    ("int n = level", "level", "Log.level"),
    ('@Route(path = "/") int n', "path", "Route.path"),
    ("int n = new Pair().left", "left", "Half.left"),
    ("new Extra()", "Extra", "class Extra"),
    ("new Base()", "Base", "class Base"),
    ("org.web.Tasks.of(log)", "of", "of(Object o)"),
)


def test_our_values_come_back_out(app):
    for code in FLOWS:
        assert meant(app, code, "price") == ["Item.price int price()"], code
    for code in 'Size.valueOf("BIG").price()', "Size.values()[0].price()":
        assert meant(app, code, "price") == ["Size.price int price()"], code


def test_a_name_leads_to_the_one_declaration_that_javac_takes(app):
    for code, word, expected in LIBRARYS:
        found = meant(app, code, word)
        assert len(found) == 1 and expected in found[0], (code, found)


def test_what_a_library_keeps_to_itself_hides_nothing_of_ours(app):
    app.write(
        {
            "a/Node.java": "package a; public class Node {}",
            "App.java": """\
                import a.*;
                import java.util.*;
                class App {
                  String name; int priority;
                  Thread t = new Thread() { public void run() { say(name, priority, new Node()); } };
                }""",
        }
    )
    assert app.uses("App.name") == app.uses("App.priority") == app.uses("a.Node") == ["App.java:5"]


def test_a_class_of_the_jdk_needs_its_import(app):
    app.write({"App.java": "import com.absent.*;\nclass App { Stream s; }"})
    answer = app.answer("definition", target=place(app, "App.java", "Stream"))
    assert answer.external and not answer.definitions


def test_what_cannot_be_inferred_stays_possible(app):
    meant(app, "unread(Item.class).price(); Beans.find(items.get(0).getClass()).price()", "price")
    app.write(
        {"Other.java": f"{HEAD}class Other {{ void f(Class<?> c) {{ Beans.find(c).price(); }} }}"}
    )
    answer = app.answer("references", target="Item.price", possible=True)
    assert not answer.references and "Other.java" in {use.path for use in answer.possible}


def test_a_class_with_no_source_may_extend_an_installed_one(app):
    code = "class App { void f(Thread t) {} void f(Other o) {} void g(Unread u) { f(u); } }"
    app.write({"App.java": code})
    answer = app.answer("definition", target=place(app, "App.java", "f(u"))
    assert not answer.definitions and len(answer.possible) == 2


@pytest.mark.parametrize(
    ("method", "overrides"),
    [("handle(Item item)", True), ("handle(String text)", False), ("stop()", False)],
)
def test_whether_a_method_overrides_is_yes_or_no(app, method, overrides):
    app.write(
        {"Mine.java": f"{HEAD}class Mine extends Handler<Item> {{ public void {method} {{}} }}"}
    )
    edit = {"target": f"Mine.{method.partition('(')[0]}", "rename": "other"}
    text = app.ask("edit", edits=[edit])
    assert ("overrides a member of Handler" in text) == overrides and "may override" not in text
