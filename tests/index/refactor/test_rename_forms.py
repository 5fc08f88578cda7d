"""Uses that no plain name leads to. `«old»` is renamed to `new_`, and `«old|text»` becomes that."""

import re
import textwrap

import pytest

MARK = re.compile(r"«(\w*)(?:\|([^»]*))?»")

CHANGED = {
    "slots and match arguments": ("A.old", {"a.py": """\
        class A:
            __slots__ = {"«old»": "old age", "other": ""}
            __match_args__ = ("«old»",)
            def __init__(self): self.«old» = 1
        class B(A):
            __slots__ = ()
            __match_args__ = ["other"] + ["«old»"]
        class C:
            __slots__ = "old"
            def __init__(self): self.old = 1
        """}),
    "a module's augmentations": ("a.ts:1:18", {
        "a.ts": "export interface «old» {}\n",
        "b.ts": "export {}\ndeclare module './a' {\n  interface «old» { size: «old» }\n}\n",
        "c.ts": "export {}\ndeclare module 'lib' {\n  interface old {}\n}\n"}),
    "the module that is augmented": ("b.ts:3:13", {
        "a.ts": "export interface «old» {}\nlet a: «old»\n",
        "b.ts": "export {}\ndeclare module './a' {\n  interface «old» {}\n}\n",
        "c.ts": "export {}\ndeclare module './a' {\n  interface «old» {}\n}\n"}),
    "copies of a record": ("A.old", {"a.py": """\
        import attrs, dataclasses as dc
        from dataclasses import replace as changed
        class A:
            «old»: int
        class B:
            old: int
        def f(a: A, b: B):
            changed(a, «old»=1), dc.replace(a, «old»=2), attrs.evolve(a, «old»=3)
            a._replace(«old»=4), changed(b, old=5)
        """}),
    "a partial call": ("a.py:2:7", {"a.py": """\
        from functools import partial
        def f(«old»): ...
        def g(old): ...
        partial(f, «old»=1), partial(g, old=1)
        """}),
    "a mixin's override": ("Base.old", {
        "a.py": "class Base:\n    def «old»(self): self.«old»()\n",
        "b.py": "class Cached:\n    def «old»(self): ...\nclass Apart:\n    def old(self): ...\n",
        "c.py": "import a, b\nclass Middle(a.Base): ...\nclass C(b.Cached, Middle): ...\n",
    }),
    "a parameter of a mixin's override": ("a.py:2:17", {"a.py": """\
        class Base:
            def f(self, «old»): ...
            def g(self): self.f(«old»=1)
        class Mixin:
            def f(self, «old»): ...
        class C(Mixin, Base): ...
        """}),
    **{f"a metaclass's writes, from {target}": (target, {
        "a.py": """\
            class Meta(type):
                def __new__(mcs, *args):
                    made = super().__new__(mcs, *args)
                    made.«old» = {}
                    return made
                def __init__(cls, *args):
                    cls.«old» = dict(cls.«old»)
            """,
        "b.py": """\
            from a import Meta
            class A(metaclass=Meta):
                «old» = {}
            class Base(metaclass=Meta): ...
            class B(Base):
                «old» = {}
            class Plain:
                old = {}
            """,
    }) for target in ("A.old", "B.old", "Meta.old")},
    "constructors that one call may run": ("a.py:2:22", {"a.py": """\
        class A:
            def __new__(cls, «old»): ...
            def __init__(self, «old»): ...
            @classmethod
            def make(cls): return cls(«old»=1)
        class B(A):
            def __init__(self, «old»): ...
        """}),
    "constructors that are only called by their class's name": ("a.py:2:24", {"a.py": """\
        class A:
            def __init__(self, «old»): ...
        class B(A):
            def __init__(self, old): super().__init__(«old»=old)
        A(«old»=1), B(old=2)
        """}),
    "a keyword in a class's head": ("a.py:2:30", {
        "a.py": "class A:\n  def __init_subclass__(cls, «old»): ...\nclass B(A, «old»=1): ...\n",
    }),
    **{f"a record's canonical constructor, from {target}": (target, {"R.java": """\
        record R(int «old») {
            R(int «old») { this.«old» = «old»; }
            R(int old, int more) { this(old + more); }
            public int «old»() { return «old»; }
        }
        """}) for target in ("R.java:1:14", "R.java:2:11")},
    **{f"an attribute's variable, from {target}": (target, {"a.rb": """\
        class A
          attr_reader :«old»
          def initialize; @«old» = 0; end
        end
        class B < A
          def reset; @«old» = 1; end
        end
        class C
          def f; @old = 1; end
        end
        A.new.«old»
        """}) for target in ("a.rb:2:16", "a.rb:3:20")},
    "a CommonJS export": ("a.js:1:10", {
        "a.js": "function «old»() {}\nexports.«old» = «old»\nexports.other = «old»\n",
        "b.js": "const a = require('./a')\na.«old»(), a.other()\n",
    }),
    "a test for a private name": ("a.js:1:12", {
        "a.js": "class A { #«old» = 1; static has(o) { return #«old» in o } }\nclass B { #old; has(o) { return #old in o } }\n",
    }),
    "a test for a static private name": ("a.ts:1:19", {
        "a.ts": "class A { static #«old» = 1; has(o: object) { return #«old» in o } }\n",
    }),
    "imported types": ("a.ts#old", {
        "a.ts": "export class «old» {}\n",
        "b.ts": 'type X = import("./a").«old» | null\nlet y: typeof import("./a").«old»\nlet z: Set<import("./a").«old»>\n',
    }),
    "a member of an imported type": ("A.old", {
        "a.ts": "export namespace N { export class A { «old» = 1 } }\n",
        "b.ts": 'function f(a: import("./a").N.A) { return a.«old» }\n',
    }),
    "a type and a value that one import brings": ("a.ts:1:14", {
        "a.ts": "export const «old» = 1\nexport type «old» = number\n",
        "b.ts": "import { «old» } from './a'\nconst x: «old» = «old»\n",
    }),
    "widths and precisions": ("old", {"a.rs": """\
        const «old»: usize = 1;
        fn f(x: f32) {
            println!("{x:>«old»$} {:0«old»$.«old»$} {«old»:?} {{old}} old$", x);
            assert!(«old» == 1, "{«old»}");
        }
        """}),
    **{f"an inherited method that implements, from {target}": (target, {"M.java": """\
        interface S { int «old»(); int old(int a); }
        class B { public int «old»() { return 1; } }
        abstract class C extends B implements S {}
        class D implements S { public int «old»() { return 2; } public int old(int a) { return a; } }
        """}) for target in ("B.old", "M.java:1:19")},
    "static imports of overloads": ("p/U.java:2:23", {
        "p/U.java": "package p;\nclass U { static void «old»(int a) {}\nstatic void old(String a) {} }\n",
        "p/A.java": 'package p;\nimport static p.U.«old|old;\nimport static p.U.new_»;\nclass A { void f() { «old»(1); old(""); } }\n',
        "p/B.java": "package p;\nimport static p.U.«old»;\nclass B { void f() { «old»(1); } }\n",
        "p/C.java": 'package p;\nimport static p.U.old;\nclass C { void f() { old(""); } }\n',
    }),
    "an annotation's unnamed element": ("T.value", {"M.java": """\
        @interface T { int «value»() default 0; }
        @T(«|new_ = »M.N) class M {
            static final int N = 1;
            @T(«value» = 2) int a; @T() int b; @T int c; @T( «|new_ = »N == 1 ? 2 : 3) int d;
        }
        """}),
}  # fmt: skip


@pytest.mark.parametrize("case", CHANGED)
def test_what_is_changed_with_no_doubt(bench, case):
    target, files = CHANGED[case]
    bench.write({path: MARK.sub(r"\1", text) for path, text in files.items()})
    answer = bench.data(target=target, rename="new_")
    for path, text in files.items():
        assert bench.text(path) == MARK.sub(lambda m: m[2] or "new_", textwrap.dedent(text))
    assert not answer.get("warnings")
    # These two have the name in strings that have to stay as they are.
    has_decoys = case in ("slots and match arguments", "widths and precisions")
    reasons = {each["why"] for each in answer["edits"][0].get("possible", [])}
    assert reasons == ({"in a string"} if has_decoys else set())


LISTED = [
    ("Db.go", "m.ts:2", "same shape", {"m.ts": "class Db { go() {} }\nclass Fake { go() {} }\nconst db: Db = new Fake()\n"}),
    ("Fake.go", "m.ts:1", "same shape", {"m.ts": "class Db { go() {} }\nclass Fake { go() {} }\nfunction f(db: Db) {}\nconst x = new Fake()\nf(x)\n"}),
    ("Db.go", "test_a.py:2", "same shape", {"a.py": "class Db:\n  def go(s): ...\n  def stop(s): ...\n", "test_a.py": "class Stub:\n  def go(s): ...\n"}),
    ("A.size", "a.go:3", "same shape", {"a.go": "package a\ntype A struct{ size int }\ntype B struct{ size int }\ntype C struct{ size int }\nvar b = B(A{})\n"}),
    ("A.size", "a.tsx:2", "same shape", {"a.tsx": "interface A { size: 1; y: 1 }\ninterface P { size: 1; z: 1 }\nconst B = (p: P) => null, C = (a: A) => <B {...a} z={1} />\n"}),
    ("a.py:1:7", "a.py:3", "another declaration", {"a.py": "def f(size): ...\ndef g(size): ...\nfor h in (f, g): h(size=1)\n"}),
    ("a.py#SIZE", "c.py:2", "another declaration", {"a.py": "SIZE = 1\n", "b.py": "SIZE = 2\n", "c.py": "import a, b\nfor m in (a, b): m.SIZE\n"}),
    ("a.py:5:14", "a.py:3", "may stand in", {"a.py": "from typing import Protocol\nclass P(Protocol):\n  def run(s, size): ...\nclass I:\n  def run(s, size): ...\ndef f(p: P): p.run(size=1)\n"}),
    ("a.py:3:19", "a.py:5", "may stand in", {"a.py": "from typing import Protocol\nclass P(Protocol):\n  def __call__(s, size): ...\nclass I:\n  def __call__(s, size): ...\n"}),
    ("a.py:1:10", "test_a.py:2", "may stand in", {"a.py": "def send(size): ...\nsend(size=1)\n", "test_a.py": "import a\na.send = lambda size: 1\n"}),
    ("test_a.py:2:10", "a.py:2", "a test's stand-in", {"a.py": "import lib\nlib.send(size=1)\n", "test_a.py": "import lib\ndef fake(size): ...\nlib.send = fake\n"}),
    ("Book.title", "a.py:4", "keyword", {"a.py": "import orm\nclass Book(orm.Model):\n  title = orm.Text()\norm.query().where(title=1)\n"}),
    ("Book.title", "b.py:2", "keyword", {"a.py": "import lib\nclass Book:\n  title = 1\n  objects = lib.Manager()\n", "b.py": "from a import Book\nBook.objects.all().create(title=1)\n"}),
    ("a.py:1:7", "b.py:3", "keyword", {"a.py": "def f(size): ...\n", "b.py": "import a, lib\nrun = a.f\nlib.later(run, size=1)\n"}),
    ("a.py:2:14", "a.py:3", "receiver unknown", {"a.py": "class A:\n  def fit(s, size): ...\ndef g(x): x.fit(size=1)\ndef h(x): x.filter(size=1)\n"}),
    ("a.py:1:7", "a.py:3", "receiver unknown", {"a.py": "def f(size): ...\ndef g(x): x.hook = f\ndef h(x): x.hook(size=1)\n"}),
    ("a.py:1:7", "a.py:3", "receiver unknown", {"a.py": "def f(size): ...\ndef g(**more): f(**more)\ndef h(x): x.g(size=1)\n"}),
    ("a.py:1:7", "a.py:2", "as a key", {"a.py": "def f(size): ...\ndef g(data): f(**data)\n"}),
    ("A.size", "a.py:3", "as a key", {"a.py": "class A:\n  size: int\ndef g(data): A(**data)\n"}),
    ("A.visit_name", "a.py:3", "part of the name", {"a.py": "class A:\n  def visit_name(s): ...\n  def run(s, kind): getattr(s, f'visit_{kind}')\n"}),
    ("BookForm", "a.py:4", "part of the name", {"a.py": "class BookForm: ...\ndef f(m, kind):\n  return getattr(\n    m, kind + 'Form'\n  )\n"}),
    ("BookEditForm", "a.py:2", "part of the name", {"a.py": "class BookEditForm: ...\ndef f(kind): return kind + 'EditForm'\n"}),
    ("A.onOpen", "a.js:2", "part of the name", {"a.js": "class A { onOpen() {}\nrun(e) { this['on' + e]() } }\n"}),
    ("A.Total", "a_test.go:2", "made of the name", {"a.go": "package a\ntype A int\nfunc (A) Total() {}\n", "a_test.go": "package a\nfunc ExampleA_Total_empty() {}\n"}),
    ("A.__key", "a.py:3", "made of the name", {"a.py": "class A:\n  __key = 1\nA()._A__key\n"}),
    ("a.py#dumps", "a.py:1", "binds the same name", {"a.py": "try: from fast import dumps\nexcept ImportError:\n  def dumps(): ...\ndumps()\n"}),
    ("B.size", "a.py:3", "receiver unknown", {"a.py": "import lib\nclass M(lib.Base):\n  def f(s): s.size\nclass B:\n  size = 1\nclass C(M, B): ...\n"}),
]  # fmt: skip


@pytest.mark.parametrize(("target", "place", "why", "files"), LISTED)
def test_what_is_listed(bench, target, place, why, files):
    (outcome,) = bench.write(files).data(target=target, rename="Other")["edits"]
    (possible,) = outcome["possible"]
    assert f"{possible['path']}:{possible['line']}" == place
    assert why in possible["why"]


GO = 'package a\nimport ("encoding/json"; "lib")\n'
WARNED = [
    ("A.run", "may override a member of lib.B", {"a.py": "import lib\nclass A(lib.B):\n  def run(s): ...\n"}),
    ("M.run", "may override a member of View", {"a.py": "from lib import View\nclass M:\n  def run(s): ...\nclass A(M, View): ...\n"}),
    ("A.get", "overrides a member of dict", {"a.py": "class A(dict):\n  def get(s): ...\n"}),
    ("A.setUp", "overrides a member of TestCase", {"a.py": "from unittest import TestCase\nclass A(TestCase):\n  def setUp(s): ...\n"}),
    ("A.Meta", "lib.Model may read Meta", {"a.py": "import lib\nclass A(lib.Model):\n  class Meta: ...\n"}),
    ("Meta.ordering", "lib.Model may read Meta.ordering", {"a.py": "import lib\nclass A(lib.Model):\n  class Meta:\n    ordering = 1\n"}),
    ("A.daemon", "Thread may read daemon", {"a.py": "from lib import Thread\nclass A(Thread):\n  def f(s): s.daemon = True\n"}),
    ("a.py:3:14", "lib.B may call run with the keyword pk", {"a.py": "import lib\nclass A(lib.B):\n  def run(s, pk): ...\n"}),
    ("a.py:2:10", "given to lib.route at a.py:3", {"a.py": "import lib\ndef view(pk): ...\nlib.route('/', view)\n"}),
    ("test_a.py:1:12", "fills tmp_path", {"test_a.py": "def test_a(tmp_path): ...\n"}),
    ("test_a", "no test's name", {"test_a.py": "def test_a(): ...\n"}),
    ("TestA", "no test's name", {"test_a.py": "class TestA:\n  def test_a(s): ...\n"}),
    ("TestA", "no test's name", {"a_test.go": "package a\nfunc TestA() {}\n"}),
    ("urlpatterns", "may look for urlpatterns", {"urls.py": "urlpatterns = []\n"}),
    ("DEBUG", "may look for DEBUG", {"site/settings.py": "DEBUG = True\n"}),
    ("A.emit", "lib.add at a.py:4 is given", {"a.py": "import lib\nclass A:\n  def emit(s): ...\nlib.add(A())\n"}),
    ("A.find", "whatever loads B at settings.py:1", {"a.py": "class A:\n  def find(s): ...\nclass B(A): ...\n", "settings.py": "BACKEND = 'a.B'\n", "test_a.py": "import a\na.B().find()\n"}),
    ("A.find", "no code is certain to call find", {"a.py": "class A:\n  def find(s): ...\n"}),
    ("A.size", "asdict at a.py:6", {"a.py": "from dataclasses import asdict\nclass A:\n  size: int\nclass B:\n  all: list[A]\nasdict(B()), A().size\n"}),
    ("RED", "names of Colour's constants", {"a.py": "import enum\nclass Colour(enum.Enum):\n  RED = 1\ndef f(c: Colour): return c.name\n"}),
    ("deleteProperty", "a library's type, function or table takes", {"a.ts": "const traps: ProxyHandler<object> = { deleteProperty() { return true } }\n"}),
    ("a.ts:1:13", "fetch at a.ts:2 is given", {"a.ts": "const o = { method: 'GET' }\nfetch(o.method, o)\n"}),
    ("User.mail", "JSON.parse at a.ts:2", {"a.ts": "interface User { mail: string }\nfunction f(s: string): User { return JSON.parse(s) }\n"}),
    ("Node", "may add to a library's type", {"a.ts": "export {}\ndeclare global {\n  interface Node {}\n}\n"}),
    ("ImportMeta", "may add to a library's type", {"a.d.ts": "interface ImportMeta { env: string }\n"}),
    ("Env", "may add to a library's type", {"a.d.ts": "declare namespace NodeJS { interface Env {} }\n"}),
    ("a.ts:2:34", "may add to a library's type", {"a.ts": "import 'lib'\ndeclare module 'lib' { interface Options {} }\n"}),
    ("a.py:2:19", "may stand in for a function", {"a.py": "class A:\n  def __call__(s, environ): ...\n"}),
    ("A.TESTING", "no code is certain to read TESTING", {"a.py": "class A:\n  TESTING = True\n"}),
    ("Later.catch", "may use catch", {"a.ts": "export interface Later { catch(): void }\n"}),
    ("P.children", "may use children", {"a.tsx": "interface P { children: string }\n"}),
    ("Book", "models.Model may name a table", {"a.py": "from django.db import models\nclass Book(models.Model): ...\n"}),
    ("User.mail", "axios.get at a.ts:3", {"a.ts": "import axios from 'axios'\ntype User = { mail: string }\naxios.get<User[]>('/')\n"}),
    ("GET", "may look for GET", {"app/route.ts": "export function GET() {}\n"}),
    ("A.String", "may use String", {"a.go": "package a\ntype A int\nfunc (A) String() string\n"}),
    ("A.Run", "may implement Run", {"a.go": "package a\ntype A interface{ Run() }\n"}),
    ("A.Run", "may implement Run", {"a.go": "package a\ntype A interface{ Run() }\n", "a_test.go": "package a\ntype fake int\nfunc (fake) Run() {}\n"}),
    ("A.Run", "library's value in b.go has to have Run", {"a.go": "package a\ntype A int\nfunc (A) Run() {}\ntype I interface{ Run() }\nfunc f(i I) { i.Run() }\n", "b.go": GO + "func g() { f(lib.New()) }\n"}),
    ("A.size", "library's value in a.ts has to have size", {"a.ts": "import { statSync } from 'fs'\ninterface A { size: number }\nconst f = (a: A) => a.size\nf(statSync('.'))\n"}),
    ("A.Run", "given to lib.Add at a.go:5", {"a.go": GO + "type A struct{}\nfunc (A) Run() {}\nfunc f() { A{}.Run(); lib.Add(A{}) }\n"}),
    ("A.Run", "a method of lib.Job", {"a.go": GO + "type A struct{}\nfunc (*A) Run() {}\nvar _ lib.Job = (*A)(nil)\n"}),
    ("A.Run", "a method of Job", {"a.go": GO + "type A struct{}\nfunc (*A) Run() {}\nfunc f() (lib.Job, error) { return &A{}, nil }\n"}),
    ("A.Size", "send at a.go:6", {"a.go": GO + "type A struct{ Size int }\ntype B struct{ All []A }\nfunc send(v any) { json.Marshal(v) }\nfunc f() { send(&B{}) }\n"}),
    ("A.run", "overrides a member of Runnable", {"A.java": "class A implements Runnable { public void run() {} @Override public String toString() {} }\n"}),
    ("A.paint", "may override a member of Panel", {"A.java": "import lib.Panel;\nclass A extends Panel { public void paint() {} }\n"}),
    ("A.findByName", "may override a member of Repository", {"A.java": "import lib.Repository;\ninterface A extends Repository { @Override void f(); A findByName(); }\n"}),
    ("serialVersionUID", "may read serialVersionUID", {"A.java": "class A { static final long serialVersionUID = 1; }\n"}),
    ("A.getSize", "nothing here calls getSize", {"A.java": "class A { public int getSize() { return 1; } }\n"}),
]  # fmt: skip


@pytest.mark.parametrize(("target", "said", "files"), WARNED)
def test_a_doubt_about_the_declaration_is_a_warning_and_no_use(bench, target, said, files):
    answer = bench.write(files).data(target=target, rename="Other")
    assert any(said in warning for warning in answer["warnings"])
    assert "possible" not in answer["edits"][0]


def test_a_go_field_that_loses_its_export(bench):
    bench.write({"a.go": 'package a\ntype A struct{ Size int `json:"bytes"` }\n'})
    assert "warning: n is not exported" in bench.edit(target="A.Size", rename="n")


QUIET = [
    ("A.code", {"a.py": "class A(Exception):\n  code = 1\n"}),
    ("A.show", {"a.py": "class A(ValueError):\n  def show(s): s.show()\n"}),
    ("A.show", {"a.py": "import abc, typing\nclass A(abc.ABC, typing.Generic[T], object):\n  def show(s): s.show()\n"}),
    ("A.show", {"a.py": "from enum import Enum\nclass A(Enum):\n  def show(s): s.show()\n"}),
    ("A.RED", {"a.py": "from enum import Enum\nclass A(Enum):\n  RED = 1\n"}),
    ("A.helper", {"a.py": "import unittest\nclass A(unittest.TestCase):\n  def helper(s): s.helper()\n"}),
    ("A.assertPaid", {"a.py": "from django.test import TestCase\nclass A(TestCase):\n  def assertPaid(s): s.assertPaid()\n"}),
    ("a.py:1:7", {"a.py": "def f(size): ...\nf(size=1)\ndef g(rows): rows.filter(size=1)\n"}),
    ("ATest.getOrder", {"src/test/java/ATest.java": "class ATest { @Test void getOrder() {} }\n", "a.jsp": "<p>${order}</p>\n"}),
    ("A.count", {"a.py": "import lib\nclass A(lib.B):\n  def f(s):\n    s.count = 1\n    return s.count\n"}),
    ("a.py:1:7", {"a.py": "def f(key): ...\nsorted([], key=f)\ndef g(**more): f(**more)\n"}),
    ("A.count", {"a.ts": "import { B } from 'lib'\nclass A extends B { count = 1; f() { return this.count } }\n"}),
    ("User.mail", {"a.ts": "interface User { mail: string }\nconst all = new Map<string, User>()\nconst one: User = all.get('a')\none.mail\n"}),
    ("A.show", {"a.ts": "class A extends Error { show() { this.show() } }\n"}),
    ("A.go", {"a.ts": "class A { go() {} }\nclass B { go() {} }\nconst a: A = new A(), b = new B()\na.go()\n"}),
    ("A.show", {"A.java": "class A extends Exception implements java.io.Serializable { void show() {} }\n"}),
    ("A.count", {"A.java": "class A extends lib.B { int count; }\n"}),
    ("A.help", {"A.java": "class A extends lib.B { @Override void f() {} void help() {} }\n"}),
    ("A.help", {"A.java": "class A extends lib.B { void help() { help(); } }\n", "C.java": "class C { @Override public String toString() {} }\n"}),
    ("A.Size", {"a.go": GO + 'type A struct{ Size int `json:"bytes"` }\nfunc f() { json.Marshal(A{}) }\n'}),
    ("A.Size", {"a.go": GO + "type A struct{ Size int }\ntype B struct{ a A }\nfunc f() { json.Marshal(B{}) }\n"}),
]  # fmt: skip


@pytest.mark.parametrize(("target", "files"), QUIET)
def test_where_no_library_can_know_the_name_nothing_is_said(bench, target, files):
    answer = bench.write(files).data(target=target, rename="Other")
    assert not answer.get("warnings")
    assert "possible" not in answer["edits"][0]


BARREL = {"a.ts": "export function f() {}\n", "c.ts": "export function g() {}\n"}


@pytest.mark.parametrize(
    ("said", "files"),
    [
        ("index.ts also takes that name from c.ts:1", BARREL | {"index.ts": "export * from './a'\nexport * from './c'\n"}),
        ("top.ts also takes that name from c.ts:1", BARREL | {"x/index.ts": "export * from '../a'\n", "top.ts": "export * from './x'\nexport * from './c'\n"}),
        ("the package imports that name at b.go:2", {"a.go": "package a\nfunc f() {}\n", "b.go": 'package a\nimport "x/g"\n'}),
        ("the package imports that name at a.go:2", {"a.go": 'package a\nimport g "os"\nfunc f() {}\n'}),
        ("keep its name", {"a.py": "import lib\nclass A(lib.B):\n  @override\n  def f(s): ...\n"}),
    ],
)  # fmt: skip
def test_what_is_refused(bench, said, files):
    assert said in bench.write(files).refusal(target="f", rename="g")


def test_names_that_never_meet_do_not_collide(bench):
    bench.write(BARREL | {"index.ts": "export * from './a'\n"})
    bench.write({"a.go": "package a\nfunc h() {}\n", "b/b.go": 'package b\nimport "fmt"\n'})
    bench.edit({"target": "f", "rename": "g"}, {"target": "h", "rename": "fmt"})
    assert (bench.text("a.ts"), bench.text("a.go")) == (
        BARREL["c.ts"],
        "package a\nfunc fmt() {}\n",
    )
