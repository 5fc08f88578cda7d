"""Imprints are stored in notes, so what is the same code must stay so from one version to the next."""

import msgspec
import pytest

from lodemap_index.model.facts import IMPRINTS
from lodemap_index.syntax.parsing import extract
from tests.support.notes import opened, save


def imprints(dialect, text):
    return msgspec.msgpack.decode(extract(dialect + IMPRINTS, text.encode()).body)


@pytest.mark.parametrize(
    ("dialect", "before", "after", "is_same"),
    [
        ("python", "x: list[int] | None = 0XFF", "x: (\n list[int] | None\n) = 0xff", True),
        ("python", """x = f"{'a' if b else c+1}" """, """x = f'{"a" if b else c + 1}'""", True),
        ("python", "x = ('a '\n'b')", "x = 'a b'", True),
        ("python", "x = 1", "x = 1,", False),
        ("python", "x = {'a': 1}", "x = {a: 1}", False),
        ("python", "x = f'{a}'", "x = '{a}'", False),
        ("typescript", "const x = {'a': b && (c && d)}", "const x = {a: b && c && d}", True),
        ("typescript", "const x = a && (b || c)", "const x = a && b || c", False),
        ("typescript", "type T = A | B", "type T =\n | A\n | B", True),
        ("tsx", "const x = <p>a <b/></p>", 'const x = <p>\na{" "}\n<b />\n</p>', True),
        ("rust", "fn f() { match a { B => g(|x| x) } }", "fn f() { match a { B => { g(|x| { x }) } } }", True),
        ("c", "#define F(a) g(a,1)\n", "#define F(a) \\\n  g(a, 1)\n", True),
        ("cpp", "class A {\n // one two\n int a;\n};", "class A {\n // one\n // two\n int a;\n};", True),
        ("shell", "f() { (cd a); }", "f() { cd a; }", False),
        ("shell", "f() { echo '$a'; }", 'f() { echo "$a"; }', False),
        ("css", ".a{color:#FFF;top:.50em}", ".a {\n  color: #fff; /* b */\n  top: 0.5em;\n}", True),
        ("css", ".a { color: red }", ".a { color: blue }", False),
        ("vue", "<template>a</template><script>f()</script>", "<template>b</template><script>f()</script>", False),
    ],
)  # fmt: skip
def test_what_a_formatter_does_is_no_change_and_all_else_is(dialect, before, after, is_same):
    pairs = zip(imprints(dialect, before), imprints(dialect, after), strict=True)
    assert {one == other for one, other in pairs} == {is_same}


@pytest.mark.parametrize("call", ["db.close()", "db.shut()"])
def test_a_renaming_is_followed_whether_or_not_it_touches_the_body(project, call):
    key = save(project.write({"a.py": "def close(db): db.close()\n"}), "A note", anchors=["close"])
    (anchor,) = opened(project.write({"a.py": f"def shut(db): {call}\n"}), key).anchors
    assert (anchor.state, anchor.name) == ("renamed", "shut")


def test_impact_shows_the_notes_on_what_was_changed_or_removed(shop):
    changed, removed = (save(shop, f"On {name}", anchors=[name]) for name in ("checkout", "clear"))
    text = shop.write({"shop/cart.py": "def checkout(): ...\n"}).ask("impact")
    assert f"{changed} fact (stale" in text and f"{removed} fact (stale" in text


@pytest.mark.parametrize(
    ("dialect", "text", "stored"),
    [
        ("python", "def f(a: int):\n return [g(a, 'b')]", "e9f1ecc2ce01afaa"),
        ("typescript", "export const f = (a: B) => a?.c ?? `d${a}`", "490915e15694b32c"),
        ("go", "package p\nfunc f(a int) int { return a + 1 }", "6bb592094967b959"),
        ("rust", "fn f(a: &B) -> C { a.d()? }", "ad04926697ad6aba"),
        ("java", "class A { int f() { return 1; } }", "ac9dd4a9e968cfe6"),
        ("csharp", "class A { int F => 1; }", "589aca556aebd038"),
        ("cpp", "int f(B* a) { return a->c; }", "507b057e7980c0da"),
        ("ruby", "def f(a) = a.map { |b| b }", "073a6afdd3f4ff72"),
        ("css", ".a { top: 0 }", "5a3095a965c3b4dd"),
    ],
)  # fmt: skip
def test_stored_imprints_still_hold(dialect, text, stored):
    assert stored in imprints(dialect, text)[0].split()
