"""An answer is the same whatever was asked before it."""

import contextlib
import math
import random
import shutil
import sys
import threading
from pathlib import Path

import pytest

from lodemap_index.api.workspace import RECURSION_LIMIT, Query, Workspace
from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.model.facts import Role
from lodemap_index.resolve import evaluator, memo
from lodemap_index.resolve.memo import Memo
from lodemap_index.resolve.resolver import Resolver
from lodemap_index.resolve.structural_types import embedders
from lodemap_index.resolve.values import Decl
from tests.conftest import scratch_homes
from tests.support import fixtures
from tests.support.project import Project

CASES = fixtures.load(Path(__file__).parents[2] / "cases")


def classes(count):
    """Each one's `step` gives the next, and the last one's gives itself."""
    return "".join(
        f"class K{n}:\n    def step(self) -> 'K{min(n + 1, count - 1)}': ...\n    def run(self): ...\n"
        for n in range(count)
    )


def chain(length):
    calls = "".join(f"def f{n + 1}(): return f{n}()\n" for n in range(length))
    uses = "".join(f"f{n}().run()\n" for n in range(0, length + 1, length // 6))
    return f"{classes(2)}def f0(): return K0()\n{calls}{uses}"


def ring(length):
    calls = "".join(f"def f{n}(): return f{n + 1}()\n" for n in range(length))
    return f"{classes(3)}{calls}def f{length}(c): return K0() if c else f0().step()\nf7().run()\n"


LOOP = "x = K0()\nwhile x:\n    x.run()\n    y = x.step()\n    y.run()\n    x = y.step()\n"
ENDLESS = """
    use std::ops::Deref;
    struct Wrap<T>(T);
    impl<T> Deref for Wrap<T> { type Target = Wrap<Wrap<T>>; fn deref(&self) -> &Wrap<Wrap<T>> { todo!() } }
    struct Leaf;
    impl Leaf { fn run(&self) {} }
    fn f(w: Wrap<Leaf>, v: Wrap<Wrap<Leaf>>, leaf: Leaf) { w.run(); let x = v.next(); x.run(); leaf.run(); }
"""
PROGRAMS = {
    "loop": {"a.py": classes(3) + LOOP},
    "loop of more types than rounds": {"a.py": classes(70) + LOOP},
    "chain of 60": {"a.py": chain(60)},
    "chain of 600": {"a.py": chain(600)},
    "long cycle": {"a.py": ring(60)},
    "mutual recursion": {
        "a.py": f"from b import odd\n{classes(4)}def even(n): return odd(n).step() if n else K0()\neven(1).run()\n",
        "b.py": "from a import even\ndef odd(n): return even(n).step()\nodd(1).run()\n",
    },
    "growing type": {
        "a.py": f"{classes(2)}x = K0()\nwhile x:\n    y = [x]\n    x = (y, x)\n    x[0][0].run()\n    y[0].run()\n"
    },
    "recursive aliases": {
        "a.ts": """
            class Leaf { run() {} }
            type Tree = Leaf | Forest | Map<Tree, Forest>
            type Forest = Tree[]
            function f(t: Tree, w: Forest) { t.run(); w[0].run(); w[0][0][0][0].run() }
        """
    },
    "overloads": {
        "a.ts": """
            class A { run() {} }
            class B { run() {} }
            function flip(x: A): B
            function flip(x: B): A
            function flip(x) { return x }
            function one(c) { return c ? new A() : flip(other(c)) }
            function other(c) { return flip(one(c)) }
            one(1).run(); other(1).run()
        """
    },
    "stars and bases": {
        "a.py": "from b import *\nclass A(B):\n    def m(self): return self.n()\nC().m()\nA().o()\n",
        "b.py": "from c import *\nclass B(C):\n    def n(self): return self.o()\nA().n()\nmissing\n",
        "c.py": "from a import *\nclass C(A):\n    def o(self): return self.m()\nB().m()\nmissing\n",
    },
    "endless forwarding": {"a.rs": ENDLESS},
}


def random_program(rng):
    """Assignments and functions that feed each other, through steps that can take results back."""
    forms = ["{}.step()", "[{}]", "{}[0]", "flip({})", "({} or {})", "({}, {})", "same({})", "{}"]

    def expression(atoms, depth=2):
        if not depth or rng.random() < 0.3:
            return rng.choice(atoms)
        return rng.choice(forms).format(expression(atoms, depth - 1), expression(atoms, depth - 1))

    calls, names = ["f0()", "f1()", "f2()", "K0()"], ["a", "b", "c"]
    lines = [
        "from typing import TypeVar, overload\nT = TypeVar('T')\ndef same(x: T) -> T: ...",
        *(f"@overload\ndef flip(x: K{n}) -> K{(n + 2) % 4}: ..." for n in range(4)),
        *(f"def f{n}(): return {expression(calls)} or {expression(calls)}" for n in range(3)),
        "a, b, c = K0(), None, f0()\nwhile a:",
    ]
    for name in rng.choices(names, k=5):
        test = rng.choice([name, f"isinstance({name}, K1)", f"not isinstance({name}, K0)"])
        lines.append(f"    if {test}:\n        {name} = {expression(names)}\n    {name}.run()")
    return {"a.py": classes(4) + "\n".join(lines) + "\n"}


@pytest.fixture(scope="module")
def query_on(tmp_path_factory):
    folder = tmp_path_factory.mktemp("order")
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    project = Project(folder / "root")
    with (
        scratch_homes(folder) as home,
        contextlib.closing(Workspace(str(project.root), str(home))) as workspace,
    ):

        def query_on(files):
            for old in list(project.root.iterdir()):
                shutil.rmtree(old) if old.is_dir() else old.unlink()
            project.write(files)
            snapshot = workspace.current(math.inf)
            return Query(snapshot, workspace.fact_store, math.inf, threading.Event())

        yield query_on


def questions(query):
    return [
        (path, site)
        for path in query.snapshot.code
        for site in query.unit(path).facts.sites_between(0, sys.maxsize)
    ]


def answers(query, asked):
    """From an empty memo: what each site names and the values that it has, in their order."""
    shared, found = Memo(), {}
    for path, site in asked:
        shared.evict_if_large()
        r = Resolver(query, shared)
        unit = r.unit(path, BY_DIALECT[query.snapshot.entries[path].dialect])
        resolved = r.site(unit, site)
        values = r.values_of(resolved) if site.role == Role.DECLARE else r.value(unit, site.node)
        found[path, site] = repr((resolved, values))
    return found


def check_orders(query, monkeypatch, name, alone=10):
    rng, asked = random.Random(1), questions(query)
    first = answers(query, asked)
    assert first, name
    orders = [asked[::-1], rng.sample(asked, len(asked))]
    for order in orders + [[each] for each in rng.sample(asked, min(alone, len(asked)))]:
        assert answers(query, order) == {each: first[each] for each in order}, name
    with monkeypatch.context() as patch:
        patch.setattr(evaluator, "_DEEPEST", 3)
        patch.setattr(memo, "_EVICT_EVERY", 50 * memo.ENTRY_WEIGHT)
        assert answers(query, rng.sample(asked, len(asked))) == first, name


@pytest.mark.parametrize("language", sorted({case.name.partition(":")[0] for case in CASES}))
def test_the_cases_in_any_order(query_on, monkeypatch, language):
    for case in [case for case in CASES if case.name.startswith(f"{language}:")]:
        query = query_on({path: text.encode() for path, text in case.files.items()})
        check_orders(query, monkeypatch, case.name, alone=3)


@pytest.mark.parametrize("name", PROGRAMS)
def test_cycles_and_chains_in_any_order(query_on, monkeypatch, name):
    check_orders(query_on(PROGRAMS[name]), monkeypatch, name)


@pytest.mark.parametrize("seed", range(8))
def test_random_cycles_in_any_order(query_on, monkeypatch, seed):
    files = random_program(random.Random(seed))
    check_orders(query_on(files), monkeypatch, files["a.py"])


def counts(project, target):
    answer = project.answer("references", target=target)
    return answer.total, answer.possible_total


def test_a_loop_reaches_each_of_its_types_and_no_other(project):
    project.write({"a.py": f"{classes(3)}class Other:\n    def run(self): ...\n{LOOP}"})
    found = [counts(project, f"{name}.run") for name in ("K2", "K1", "K0", "Other")]
    assert found == [(2, 0), (1, 0), (1, 0), (0, 0)]


def test_a_loop_that_never_gets_a_value_is_in_doubt(project):
    project.write({"a.py": f"{classes(1)}x = None\nwhile True:\n    x = x.step()\n"})
    assert counts(project, "K0.step") == (0, 1)


def test_a_loop_that_outlasts_the_rounds_is_in_doubt(project):
    project.write(PROGRAMS["loop of more types than rounds"])
    assert counts(project, "K69.run") == (0, 2)


def test_what_lies_below_a_growing_type_is_in_doubt(project):
    project.write({"a.py": f"{classes(1)}x = K0()\nwhile x:\n    x = [x]\nx{'[0]' * 9}.run()\n"})
    assert counts(project, "K0.run") == (0, 1)


@pytest.mark.parametrize(
    ("text", "target", "uses"),
    [(chain(60), "K0.run", 7), (chain(600), "K0.run", 7), (ring(600), "K2.run", 1)],
    ids=["60 calls", "600 calls", "a cycle of 600"],
)
def test_depth_is_no_limit(project, text, target, uses):
    assert counts(project.write({"a.py": text}), target) == (uses, 0)


def test_an_endless_lookup_is_in_doubt_and_is_not_memoized(query_on):
    query = query_on({"a.rs": ENDLESS})
    unit = query.unit("a.rs")
    direct, indirect, plain = [s for s in sorted(unit.facts.sites("run")) if s.role == Role.CALL]
    for site in direct, indirect:
        assert query.resolver.site(unit, site).open
        assert site.node not in query.resolver.memo.resolutions[unit]
    assert query.resolver.site(unit, plain).decls
    assert plain.node in query.resolver.memo.resolutions[unit]


def test_a_parser_that_nests_tuples_is_resolved(project):
    levels = "".join(
        f"def p{n}(t):\n    x = p{n + 1}(t)\n    while t:\n        x = (x, p{n + 1}(t))\n    return x\n"
        for n in range(16)
    )
    last = "def p16(t): return K0() if t else (t, p0(t))\nprint(p0(1)).close()\np0(1).run()\n"
    assert counts(project.write({"a.py": classes(1) + levels + last}), "K0.run") == (1, 0)


def test_a_search_that_ran_out_of_time_is_not_memoized(query_on):
    query = query_on({"a.go": "package a\ntype Base struct{}\ntype Outer struct{ Base }\n"})
    unit, shared = query.unit("a.go"), query.resolver.memo
    base = Decl(unit, next(s.node for s in unit.facts.sites("Base") if s.role == Role.DECLARE))
    query.deadline = 0
    assert embedders(Resolver(query, shared), base) == []
    query.deadline = math.inf
    assert [decl.binding.name for decl in embedders(Resolver(query, shared), base)] == ["Outer"]
