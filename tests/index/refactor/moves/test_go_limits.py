"""The moves that Go's mover refuses, and those that it makes with a doubt."""

import pytest

from tests.support.go_moves import doubts_of, laid_out


def go(**files):
    """A keyword such as `a__x_test` is the file a/x_test.go, whose package clause is supplied."""
    return "".join(
        f"-- {name.replace('__', '/')}.go\n"
        + ("" if "package " in text else f"package {name.split('__')[-2]}\n")
        + f"{text}\n"
        for name, text in files.items()
    )


def uses(folder):
    return f'import "example.com/m/{folder}"\n'


B = "b/b.go"
REFUSED = [
    (go(a__a="func F() { g() }\nfunc g() {}"), "F", B, "unexported names would be used from another package: g (a/a.go:2)"),
    (go(a__a="func F() { g() }\nfunc g() {}"), "g", B, "g (a/a.go:2); export"),
    (go(a__a="type T struct{ n int }\nfunc F(t T) int { return t.n }"), "F", B, "fields or methods would be used from another package: n (a/a.go:3)"),
    (go(a__a="type T struct{ n int }\nvar V = T{n: 1}"), "T", B, "n (a/a.go:3)"),
    (go(a__a="type T struct{ n int }\nvar V = []T{{1}}"), "T", B, "n (a/a.go:3)"),
    (go(a__a="type I interface{ m() }\ntype T int\nfunc (T) m() {}"), "T", B, "no longer implement an interface"),
    (go(a__a="type T int\nfunc (T) M() {}"), "T.M", B, "its type's package, and T.M (a/a.go:3)"),
    (go(a__a="type T int", a__m="func (T) M() {}"), "a/a.go", B, "T.M (a/m.go:2)"),
    (go(a__a="type T int", a__a_test="func (T) M() {}"), "T", B, "only for tests"),
    (go(a__a="func F() { G() }\nfunc G() { F() }"), "F", B, "import cycle: "),
    (go(a__a="var X = F\nfunc F() {}", b__b=uses("c") + "var _ = c.Y", c__c=uses("a") + "var Y = a.X"), "F", B, "import cycle: a -> b -> c -> a"),
    (go(a__a="var X = 1\nfunc F() {}", a__a_test="var _ = F", b__b=uses("a") + "var _ = a.X"), "F", B, "cycle in the tests of package a"),
    (go(a__a="var X = F\nfunc F() {}", b__b="", b__b_test=uses("a") + "var _ = a.X"), "F", B, "cycle in the tests of b: b -> a -> b"),
    (go(a__a="func F() {}", c__c=uses("a") + "var _ = a.F"), "F", "b/internal/x/x.go", "internal to example.com/m/b"),
    (go(a__a=uses("a/internal/x") + "var V = x.X", a__internal__x__x="var X = 1"), "V", B, "internal to example.com/m/a"),
    (go(a__a="func F() {}", c__c=uses("a") + "var _ = a.F"), "a", "b/internal/a", "c/c.go would import"),
    (go(a__a="func F() {}\nvar _ = F", b__b="package main"), "F", B, "a program cannot be imported"),
    (go(a__a="package main\nfunc main() {}", a__b="package main"), "a/a.go", B, "left without main"),
    (go(a__a="func F() {}") + "-- b/go.mod\nmodule b\n", "F", B, "the module of b/go.mod"),
    (go(a__a="func F() {}", b__c="var F int"), "a/a.go#F", B, "already has F (b/c.go:2)"),
    (go(a__a="func F() {}", b__c_test="var F int"), "a/a.go", B, "already has F (b/c_test.go:2)"),
    (go(a__a="var log int", b__c='import "log"\nvar _ = log.Print'), "a/a.go#log", B, "already has log (b/c.go:2)"),
    (go(a__a="var V = min(1, 2)", b__b="func min() {}"), "V", B, "the built-in min"),
    (go(a__a="func F() {}", b__b=uses("a") + "func G(F int) { a.F() }"), "a/a.go#F", B, "which is a local name there"),
    (go(a__a="const (\n\tA = iota\n\tB\n)"), "A", "a/c.go", "depend on their order"),
    (go(a__a="const (\n\tA = 5\n\tB = iota\n)"), "A", "a/c.go", "depend on their order"),
    (go(a__a="func f() {}\nvar _ = f"), "f", "a/f_test.go", "only for its own package's tests"),
    (go(a__a="func F() {}", c__c=uses("a") + "var _ = a.F"), "a/a.go", "a/a_windows.go", "builds with `windows`"),
    (go(a__x_test="func help() {}", a__y_test="var V = help"), "V", "a/y.go", "help is used at"),
    (go(a__a_linux="func F() {}", a__a_windows="func F() {}"), "a/a_linux.go#F", "a/b_windows.go", "already has F"),
    (go(a__a="var _ = F", a__a_linux="func F() {}", a__a_windows="func F() {}"), "a/a_linux.go", "b/b_linux.go", "for different builds"),
    (go(a__a='import "C"\nvar V C.int'), "V", "a/v.go", "move the whole file"),
    (go(a__a="") + "-- a/go.mod\nmodule a\n", "a/go.mod", "b/go.mod", "the module of a/go.mod"),
    (go(a__a="func F() {}"), "F", "type/t.go", "no package can be named"),
    (go(a__a="func F() {}\nvar _ = F"), "F", "b c/b.go", "not a valid import path"),
    (go(a__a="func F() {}\nvar _ = F") + "-- go.mod\n", "F", B, "no go.mod"),
]  # fmt: skip


@pytest.mark.parametrize(("archive", "target", "move", "cause"), REFUSED)
def test_what_would_not_compile_is_refused(bench, archive, target, move, cause):
    assert cause in laid_out(bench, archive).refusal(target=target, move=move)


EMBEDS = go(a__a='import "embed"\n//go:embed t/*\nvar V embed.FS') + "-- a/t/x.txt\n"
TEST = 'import "testing"\nfunc TestF(t *testing.T) {}'
DOUBTED = [
    (EMBEDS, "V", B, "b/b.go:5 what it embeds"),
    (EMBEDS, "a/t", "a/u", "a/a.go:3 what it embeds"),
    (go(a__a="//go:generate stringer -type T\ntype T int", a__b=""), "T", B, "b/b.go:3 now runs in another folder"),
    (go(a__a='import _ "unsafe"\n//go:linkname F runtime.f\nfunc F() {}'), "a", "b", "b/a.go:3 is linked"),
    (go(a__a='import "C"', a__b=""), "a/a.go", B, "b/b.go:2 cgo"),
    (go(a__a="func F()", a__b=""), "F", B, "b/b.go:3 has its body elsewhere"),
    (go(a__a="func F()") + "-- a/f.s\n", "a/f.s", "b/f.s", "a/a.go:1 f.s is no longer built"),
    (go(a__a="func init() {}", a__b=""), "a/a.go", B, "b/b.go:2 now runs with another package"),
    (go(a__a="func init() {}", a__b="func init() {}"), "a/a.go", "a/c.go", "a/c.go:2 runs in another order"),
    (go(a__a='import _ "image/png"\nfunc F() {}'), "F", B, "a/a.go:2 no longer runs for"),
    (go(a__a="", a__a_test='var V = "testdata/x"') + "-- a/testdata/x\n", "a/a_test.go", "b/b_test.go", "b/b_test.go:2 is a path from"),
    (go(a__a_test='var V = "../go.mod"'), "a", "b/a", "b/a/a_test.go:2 is a path from"),
    (go(a__a_test=TEST), "a/a_test.go", "a/a.go", "a/a.go:3 is no longer run"),
    (go(a__a_test=TEST, a__m_test="func TestMain() {}"), "TestF", "b/b_test.go", "a/m_test.go:2 no longer sets up the same tests"),
    (go(a__a="type T int", a__a_test='var V = "*a.T"'), "a", "b", "b/a_test.go:2 spells the type's old package"),
    (go(a__a_linux="func F() {}", a__b=""), "F", "a/b.go", "a/b.go:3 was in builds with `linux`, now every build"),
    (go(a__a='import "x.org/l"\nconst K = ""\nvar V = l.M{K: 1}'), "a/a.go#K", B, "a/a.go:3 needs its package's name"),
    (go(a__a="var V string") + "-- Makefile\nFLAGS = -X example.com/m/a.V=1\n", "a", "b", "Makefile:1 spells the old import path"),
    (go(a__a="package main\nfunc main() {}", a__v="package main\nvar V string") + "-- build.sh\ngo build -ldflags '-X main.V=1'\n", "a/v.go", B, "build.sh:1 spells the old import path"),
    (go(a__a="func F() {}", c__c=uses("a") + "func G() { if { a.F( }"), "a", "b", "c/c.go:1 may not be fully mended"),
    (go(a__a="func F() {}", a__a_test="func ExampleF() { F() }"), "a/a.go#F", B, "a/a_test.go:5 is an example of F"),
    (go(a__a="var V = generated", a__b=""), "V", B, "b/b.go:3 its declaration was not found"),
    (go(a__a="// Code generated by x. DO NOT EDIT.\n\npackage a\nvar V int"), "V", "a/b.go", "a/a.go:1 its generator"),
]  # fmt: skip


@pytest.mark.parametrize(("archive", "target", "move", "doubt"), DOUBTED)
def test_what_may_break_is_doubted_at_its_place(bench, archive, target, move, doubt):
    assert [each[: len(doubt)] for each in doubts_of(bench, archive, target, move)] == [doubt]


def test_a_constant_needs_nothing_run_before_it(bench):
    assert doubts_of(bench, go(a__a="const K = 1\nfunc init() {}"), "K", B) == []


def test_a_user_that_is_not_indexed_is_named(bench):
    archive = go(a__a="func Load() {}", a__gen="var _ = Load") + "-- .gitignore\ngen.go\n"
    [edit] = laid_out(bench, archive).data(target="Load", move=B)["edits"]
    assert edit["remarks"] == ["Load also stands in files that are not indexed: a/gen.go (ignored)"]


def test_a_generator_is_in_no_cycle(bench):
    generator = "//go:build ignore\n\npackage main\n\n" + uses("a") + "\nvar _ = a.F"
    archive = go(a__a="func F() { G() }\nfunc G() {}", a__gen=generator)
    assert doubts_of(bench, archive, "F", B) == []
    assert "var _ = b.F" in bench.text("a/gen.go")


def test_a_program_that_is_only_pinned_can_move(bench):
    tools = '//go:build tools\n\npackage t\n\nimport _ "example.com/m/a"'
    assert doubts_of(bench, go(a__a="package main\nfunc main() {}", t__t=tools), "a", "b") == []
    assert 'import _ "example.com/m/b"' in bench.text("t/t.go")


def test_what_needs_each_other_can_be_gathered_in_a_file_and_moved(bench):
    laid_out(bench, go(a__a="\nfunc F() { g() }\n\nfunc g() {}\n\nvar _ = F"))
    bench.edit({"target": "F", "move": "a/f.go"}, {"target": "g", "move": "a/f.go"})
    bench.edit(target="a/f.go", move=B)
    assert bench.text(B) == "package b\n\nfunc F() { g() }\n\nfunc g() {}\n"
    assert bench.text("a/a.go") == f"package a\n\n{uses('b')}\nvar _ = b.F\n"


def test_files_for_different_builds_move_in_one_call(bench):
    laid_out(bench, go(a__a="var _ = F", a__f_linux="func F() {}", a__f_windows="func F() {}"))
    bench.edit(*({"target": f"a/{n}", "move": f"b/{n}"} for n in ("f_linux.go", "f_windows.go")))
    assert "b.F" in bench.text("a/a.go")
    assert bench.text("b/f_windows.go") == "package b\nfunc F() {}\n"


def test_a_folder_that_is_not_indexed_is_followed(bench):
    archive = go(
        a__a="", a__big__big="var V int\n" + "//\n" * 400, c__c=uses("a/big") + "var _ = big.V"
    )
    laid_out(bench, archive + "-- .lodemap.toml\nmax_file_bytes = 1000\n").edit(
        target="a", move="b"
    )
    assert uses("b/big") in bench.text("c/c.go")
