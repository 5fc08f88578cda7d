"""Valid code that a grammar lacks has no syntax error, and its broken twin still has one."""

import pytest

from lodemap_index.model.facts import unpack_surface
from lodemap_index.syntax.grammars import grammar_of
from lodemap_index.syntax.parsing import extract
from lodemap_index.syntax.tree import SyntaxTree

VALID = {
    "go": [
        "package p\nvar a, b, c = new(1.5), new(&d), new([]byte(`)`))",
        "package p\nvar a, b = new(func() {}), new(chan<- int)",
        "package p\nfunc f(make func(int, int)) { make(1, 2) }",
    ],
    "swift": [
        "func f() -> Result<(), E> { .success(()) }",
        "func f(_ g: nonisolated(nonsending) () async -> sending R) {}",
        "struct S {\n  var x: Int {\n    _read { yield a }\n    _modify { yield &a }\n  }\n}",
        "struct S {\n  @_lifetime(borrow self)\n  __consuming func f() {}\n}",
        "protocol P {\n  associatedtype I: A, B\n  var x: Int { borrow mutate }\n}",
        "let a = f(\\.[id: 0], action: /Action.view)",
        "struct A: nonisolated B { func f() -> T { g() ; return () as! T } }",
        "typealias A<R> = B<R> where R: C",
    ],
    "python": [
        "type A[T = int, **P = [int, str]] = list[T]",
        "def f[\n    T: (int, str) = int,  # a = b\n](x=1): ...",
        "if a:\n    lazy from b import c",
    ],
    "typescript": [
        'export { a } from "a" with { type: "json" };',
        'import defer * as a from "a";',
        "async function f() { for (await using a of b) {} }",
        "abstract class A { static accessor b = 1; abstract override c: C }",
        'let a: keyof import("a").B;',
        "interface A { abstract?: boolean }",
        "const a = db.sql<Row[]>`select ${b}`;",
    ],
    "javascript": ["const a = <p title='R&D'>R&D && more</p>;", "class A { accessor b = 1 }"],
    "java": [
        "class A { void f(String @Nullable ... a) {} }",
        "class A { boolean f() { return o instanceof a.P<T>(Q.R(var b), _); } }",
        "class A { void f() { switch (o) { case final B b -> {} default -> {} } } }",
        "class A extends B { A(int c) { check(c); super(c); } }",
    ],
    "rust": [
        'unsafe extern "C" { pub safe fn f(); safe static A: B; }',
        "fn f() { let S { #[cfg(unix)] a, b } = c; }",
        'fn f(a: Box<dyn \'static + B>) { str![["a"]]; m!(~a); }',
    ],
    "kotlin": [
        "class A {\n  val b: List<B>\n    field = mutableListOf()\n}",
        "class A(@all:Inject val b: B)",
        "val a: context(B) () -> Unit = suspend { 1 }",
        'fun f() {\n  val a = g()\n  get("/") { open(enum) }\n}',
        "fun f(a: @Composable (Row.() -> Unit)) = g(private = b.private)",
        "fun <\n  A,\n> f() {}",
    ],
    "php": [
        "<?php class A { function __construct(readonly ?int $b, final public int $c) {} }",
        "<?php (void) f(new: clone($a, ['b' => 1]));",
    ],
    "c": [
        "enum E : unsigned char { A };",
        "unsigned _BitInt(7) a;",
        "void f(int a) { auto b = a; switch (b) { case 1 ... 3: break; } done: }",
    ],
    "cpp": [
        "module;\nexport module a.b:c;\nimport <vector>;\nexport namespace n { int f(); }",
        "void f(A a = {}, B b = {1, 2});",
        "struct A { void f(this A &self); int b : 3 = 1; };",
        "void f() { if consteval { g([] mutable {}); } A a{.b{2}}; }",
        "void f(const A &&) = delete;\nauto a = typeid(const A *).name();",
        "class A : B {\n  NO_COPY\n  NO_MOVE(A)\npublic:\n  explicit A(int b);\n};",
        'void f() { Q_D(const A); invoke(d, "g", Q_ARG(const B &, c), Q_ARG(int, e)); }',
    ],
}
CASES = [(dialect, f"{text}\n".encode()) for dialect, texts in VALID.items() for text in texts]


def problem(dialect, text):
    return unpack_surface(extract(dialect, text).surface).problem


@pytest.mark.parametrize(("dialect", "text"), CASES)
def test_it_is_read_with_every_offset_kept(dialect, text):
    assert (problem(dialect, text), SyntaxTree(dialect, text).errors) == ("", [])
    grammar = grammar_of(dialect)
    prepared = grammar.prepare(dialect, text)
    assert {len(mask(prepared)) for mask in grammar.masks} == {len(text)}


@pytest.mark.parametrize(("dialect", "text"), CASES)
def test_no_mask_hides_a_real_error(dialect, text):
    assert problem(dialect, text + b"a = (1 +;\n").startswith("syntax error")
