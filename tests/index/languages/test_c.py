"""The C family: dialects, outlines, and text that the preprocessor would have changed."""

import pytest

from lodemap_index.languages.c.conditions import unlikely
from lodemap_index.languages.c.includes import scan
from lodemap_index.languages.c.preprocessor import preprocess
from lodemap_index.languages.registry import dialect_of
from lodemap_index.model.outline import Outline
from lodemap_index.syntax.parsing import extract


def outline(name: str, text: str) -> Outline:
    return Outline(extract(dialect_of(name, text.encode()), text.encode()).surface)


def symbols(name: str, text: str) -> str:
    found = outline(name, text)
    assert not found.problem
    return ", ".join(f"{symbol.kind} {found.qualified(symbol)}" for symbol, _ in found.tree())


@pytest.mark.parametrize(
    ("name", "text", "dialect"),
    [
        ("a.h", "/* a class Box { */ struct a { int (*new)(void); };", "c"),
        ("a.h", '#ifdef __cplusplus\n#include <cstdio>\nextern "C" {\n#endif\nint f(void);', "c"),
        ("a.h", "class API Box : Base {};", "cpp"),
        ("a.h", "struct Box { int size(); };", "cpp"),
        ("a.h", "@interface Box\n@end", "objc"),
        ("a.m", '#import "a.h"', "objc"),
        ("a.m", "function y = twice(x)\n  % Doubles.\n  y = 2 * x;\nend", ""),
        ("a.mm", '<map version="1.0.1"></map>', ""),
    ],
)
def test_the_text_decides_the_dialect(name, text, dialect):
    assert dialect_of(name, text.encode()) == dialect


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.h", "class API Box : Base {};", "class Box"),
        ("a.h", "BEGIN_DECLS\nAPI(int) f(void) PURE;\nEND_DECLS\n", "function f"),
        ("a.c", "DWORD WINAPI run(int x) { each_item(x) { } }", "function run"),
        ("a.c", "local int f(a) int a; { return va_arg(a, char *); }", "function f"),
        (
            "a.c",
            "#define A 1 /* one\n */\ntypedef struct { int x; } P;",
            "macro A, struct P, field P.x",
        ),
        ("a.cc", "class A { Q_OBJECT\n int n GUARDED_BY(m); };", "class A, field A.n"),
        ("a.cc", "A::A() {} A::~A() {}", "constructor A.A, method A.~A"),
        ("a.cc", "bool operator == (A, A);", "function operator=="),
        ("a.cc", "TEST(Cart, IsEmpty) {}", "test Cart.IsEmpty"),
        ("a.cc", 'TEST_CASE("it is empty", "[a]") { SECTION("b") { f(); } }', "test it is empty"),
        ("a.cc", 'TEST_CASE_METHOD(Cart, "sums") {}', "test sums"),
        ("a.h", "typedef NS_ENUM(int, Mode) { On };", "enum Mode, constant Mode.On"),
        (
            "a.m",
            "@implementation A\nEXPORT()\n- (void)a:(int)x b:(int)y {}\n@end",
            "extension A, method A.a:b:",
        ),
    ],
)
def test_outlines(name, text, expected):
    assert symbols(name, text) == expected


def test_an_extent_has_the_template_and_the_macros_and_a_doc_precedes_it():
    text = (
        "/// Doubles.\ntemplate <class T>\nAPI T twice(T x) { return x; }\n// Adds.\nAPI int add();"
    )
    twice, add = outline("a.cc", text).symbols
    assert text[twice.start : twice.end].startswith("template")
    assert text[add.start : add.end] == "API int add();"
    assert [text[slice(*s.doc)] for s in (twice, add) if s.doc] == ["/// Doubles.", "// Adds."]


def test_namespaces_and_includes_are_found_without_parsing():
    text = b"#include <a/b.h>\nnamespace x { /* } */ inline namespace v { namespace y::z {} } }"
    assert scan(text) == ["<a/b.h", "=x", "+v", "=x.y", "=x.y.z"]


def test_a_long_run_of_macros_is_read():
    assert not outline("a.c", "int f(void) " + "SOME_NAME(a) " * 200 + "+").problem.startswith(
        "not"
    )


def test_a_plain_build_takes_the_branches_that_need_nothing_defined():
    text = (
        b"#define ON 1\n#ifdef _WIN32\nwindows\n#if ON\ninner\n#endif\n#elif ON && !defined(OFF)\n"
        b"plain\n#else\nother\n#endif\n"
    )
    spans = unlikely(text, preprocess(text, "c").directives, "c")
    assert [text[start:end].split()[0] for start, end in spans] == [b"windows", b"other"]


def test_qualifiers_that_only_sparse_reads():
    text = "struct a { void __iomem *map; struct b __rcu *next; };\nint f(char __user *to) { return (__force int)to; }"
    assert symbols("a.c", text) == "struct a, field a.map, field a.next, function f"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("void f(void)\n{\n\teach_cpu(cpu)\n\t\tdrain(cpu);\n}", "function f"),
        ("void f(void)\n{\n\twith_lock(a, b) {\n\t\tint n;\n\t}\n}", "function f"),
        (
            "void f(int a)\n{\n\tif (a)\n\t\twalk(b)\n\t\t\tg(b);\n\telse\n\t\th(a);\n}",
            "function f",
        ),
        ("int f(int a) { return least(unsigned long, a, 1); }", "function f"),
        ("HANDLER2(open, int, flags, const char __user *, path)\n{\n}", "function open"),
        ("static DEFINE_LOCK(lock);\nint *p = &lock;", "variable lock, variable p"),
        ("static PER_CPU(unsigned long, n);\nint *p = &n;", "variable n, variable p"),
        ("static DEFINE_PER_CPU(int, n) = 1;\nint m = get(n);", "variable n, variable m"),
        ("static DEFINE_PER_CPU(u64, n);\nu64 m = get(n);", "variable n, variable m"),
        ("static DECLARE_WORK(work, run);\nint *p = &work;", "variable work, variable p"),
        ("static ATTRIBUTE(state);\nint *p = &attribute_state;", "variable p"),
        ("int a;\non_load(start)\non_unload(stop)\n", "variable a"),
        ("EVENT(sent,\n\tASSIGN(\n\t\tentry->a = 1;\n\t)\n);\nint a;", "variable a"),
        ("struct a { int b; } __packed;", "struct a, field a.b"),
        ("struct a { int b; } __packed __aligned(4);", "struct a, field a.b"),
        ("struct a { int b; } __shuffled;", "struct a, field a.b"),
        ("typedef struct { int b; } __packed a;", "struct a, field a.b"),
        ("typedef struct { int b; } __a;", "struct __a, field __a.b"),
        ("struct a { struct b { } __data; };", "struct a, struct a.b, field a.__data"),
        ("struct a { struct __packed { int b; }; };", "struct a, field a.b"),
        ("extern DECLARE_MASK(mask) __sealed;", "variable mask"),
        ("union { int a; } b[2] __aligned_hot;", "field a, variable b"),
        ("struct a { __u32 b ____hot; };", "struct a, field a.b"),
        ("struct a __must_check *f(void);", "function f"),
        ("static noinline struct a *f(void) { }", "function f"),
        ("int f(char *a) __THROW __nonnull ((1));", "function f"),
        ("static int __init f(void) { }", "function f"),
        ("int __lock(struct a __user *b) __acquires(b);", "function __lock"),
    ],
)
def test_macros_that_stand_for_syntax_give_no_false_symbols(text, expected):
    assert symbols("a.c", text) == expected


def test_a_forgotten_semicolon_is_not_taken_for_a_loop():
    assert outline("a.c", "void f(void)\n{\n\tg(1)\n\th(2);\n}").problem == "syntax error at line 3"
