import pytest

from tests.support.java_moves import assert_moved, doubts, moves, project

LOMBOK = "import lombok.*;\n\n"
PARTED = [
    ("class A {}", "class B { A a; }", "A is package-private"),
    ("public class A { int n; }", "class B { int m = new A().n; }", "A.n is package-private"),
    ("public class A { static class In {} }", "class B { A.In i; }", "A.In is package-private"),
    (
        "public class A { protected void f() {} }",
        "class B { { new A().f(); } }",
        "A.f is protected",
    ),
    (
        "public class A { protected void f() {} }",
        "class B extends A { void g(A other) { other.f(); } }",
        "A.f is protected",
    ),
    (
        "public class A { void f(int n) {} public void f(long n) {} }",
        "class B { { new A().f(1); } }",
        "A.f is package-private",
    ),
    (
        "public class A { static void f() {} }",
        "import static a.A.f;\n\nclass B { { f(); } }",
        "A.f is package-private",
    ),
    (
        "public class A { A() {} }",
        "class B { A a = new A(); }",
        "constructor of A is package-private",
    ),
    (
        "public class A { protected A() {} }",
        "class B extends A { A a = new A(); }",
        "of A is protected",
    ),
    ("public class A { A() {} }", "class B { Runnable r = A::new; }", "constructor of A"),
    ("public class A { A() {} }", "class B extends A {}", "constructor of A"),
    ("public class A { A() {} }", "class B extends A { B(int n) {} }", "constructor of A"),
    (
        "public class A { A(int n) {} }",
        "class B extends A { B() { super(1); } }",
        "constructor of A",
    ),
    (
        "public class A { protected static class In {} }",
        "class B extends A { In i = new In(); }",
        "constructor of A.In is protected",
    ),
    ("public class A { void f() {} }", "class B extends A { void f() {} }", "and overridden"),
    (
        "public class A { void f() {} }",
        "class B { A a = new A() { void f() {} }; }",
        "and overridden",
    ),
    (
        "public class A { void f(B b) { b.g(); } void g() {} }",
        "public class B extends A {}",
        "A.g is package-private",
    ),
    (
        "public class A { public static Hidden get() { return null; } }\n"
        "class Hidden { public int n; }",
        "class B { int n = A.get().n; }",
        "Hidden is package-private",
    ),
    ("public sealed class A permits B {}", "public final class B extends A {}", "A is sealed"),
    (
        LOMBOK + "@NoArgsConstructor(access = AccessLevel.PROTECTED) public class A {}",
        "class B { A a = new A(); }",
        "constructor of A is protected",
    ),
    (
        LOMBOK + "@Getter public class A { @Getter(AccessLevel.PACKAGE) private int n; }",
        "class B { int m = new A().getN(); }",
        "A.getN is package-private",
    ),
]


@pytest.mark.parametrize("moved", ["A", "B"])
@pytest.mark.parametrize(("a", "b", "said"), PARTED)
def test_code_is_not_parted_from_what_only_its_package_sees(bench, a, b, said, moved):
    bench.write(project({"a/A": a, "a/B": b}))
    assert said in bench.refusal(*moves((f"a/{moved}", f"b/{moved}")))


def test_a_refusal_names_the_first_few_with_their_places(bench):
    fields = "".join(f"\n  static int n{k};" for k in range(7))
    uses = " + ".join(f"A.n{k}" for k in range(7))
    bench.write(
        project(
            {"a/A": f"public class A {{{fields} }}", "test:a/B": f"class B {{ int m = {uses}; }}"}
        )
    )
    lines = bench.refusal(*moves(("a/A", "b/A"))).split("\n")
    assert "make these public, or move src/test/java/a/B.java in the same call" in lines[0]
    assert lines[1] == " src/main/java/a/A.java:4 A.n0 is package-private; needed at B.java:3"
    assert lines[6:] == [" and 2 more"]


def test_a_subclass_goes_on_using_what_is_protected(bench):
    a = (
        "public class A { protected A() {} protected int n; protected static void s() {}"
        " protected void f() {} protected interface In {} int own; }"
    )
    b = (
        "class B extends A { In i; A made = new A() { int m = n; }; B() { super(); }"
        " protected void f() { super.f(); A.s(); new B().f(); this.n = n; }"
        " class Inner { int m = n; int own; int k = own; } }"
    )
    changed = {"a/B": None, "b/B": f"import a.A;\n\n{b}"}
    assert_moved(bench, {"a/A": a, "a/B": b}, [("a/B", "b/B")], changed)


def test_files_that_move_together_keep_their_access(bench):
    a, b = "class A { void f() {} }", "class B extends A { void f() {} }"
    changed = {"a/A": None, "a/B": None, "b/A": a, "b/B": b}
    files = {"a/A": a, "a/B": b, "a/C": "class C {}"}
    assert_moved(bench, files, [("a/A", "b/A"), ("a/B", "b/B")], changed)


def test_a_named_module_lets_a_sealed_hierarchy_span_packages(bench):
    a, b = "public sealed class A permits B {}", "public final class B extends A {}"
    files = {"a/A": a, "a/B": b, "module-info": "module shop {}"}
    changed = {"a/A": f"import b.B;\n\n{a}", "a/B": None, "b/B": f"import a.A;\n\n{b}"}
    assert_moved(bench, files, [("a/B", "b/B")], changed)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (
            {
                "a/A": "public class A { void rare() {} }",
                "a/B": "class B { void g(org.lib.Box<A> box) { box.each(a -> a.rare()); } }",
            },
            "B.java: may be A.rare, which is package-private",
        ),
        (
            {
                "a/A": "public class A { public static Hidden get() { return null; } }",
                "a/Hidden": "class Hidden {}",
                "a/B": "class B { Object o = A.get(); }",
            },
            "B.java: takes or gives Hidden, which is package-private",
        ),
        (
            {"b/A": "public class A { void f() {} }", "a/B": "class B extends b.A { void f() {} }"},
            "B.java: now overrides A.f",
        ),
        (
            {
                "b/A": "public class A { void f(int n) {} public void f(long n) {} }",
                "a/B": "class B { { new b.A().f(1); } }",
            },
            "B.java: may now reach an overload of A.f that it could not",
        ),
    ],
)
def test_what_may_depend_on_the_package_is_a_doubt(bench, files, said):
    assert doubts(bench.write(project(files)).data(*moves(("a/B", "b/B")))) == [said]
