"""A symbol that a decorator, an annotation or a library's base may call is not unused."""

import pytest

CASES = [
    ("a.py", "import app\n@app.task(retries=1)\ndef run(): ...\n", "run", "@app.task may call it"),
    ("a.py", "class A:\n    @staticmethod\n    def run(): ...\n", "run", ""),
    ("a.py", "import lib\nclass B(lib.View): ...\nclass A(B):\n    def run(self): ...\n", "run", "the library's type lib.View may call it"),
    ("a.py", "import lib\nclass A(lib.View):\n    def run(self): ...\nA().run()\n", "run", ""),
    ("a.py", "import lib\nclass A(lib.View):\n    def run(self): super().run()\nA().run()\n", "run", "the library's type lib.View may call it"),
    ("a.py", "import lib\nclass A(lib.Admin):\n    ordering = ()\n", "ordering", "the library's type lib.Admin may use it"),
    ("a.py", "class A(ValueError):\n    def run(self): ...\n", "run", ""),
    ("a.py", "import lib\nclass A(lib.X, lib.Y):\n    def run(self): ...\n", "run", "the library's type lib.X or lib.Y may call it"),
    ("a.py", "import lib\nclass A:\n    def run(self): ...\nlib.watch(A)\n", "run", "lib.watch at a.py:4, which is given A, may call it"),
    ("a.py", "class A:\n    def __len__(self): ...\n", "__len__", "the language or its library may call it"),
    ("a.py", "class A:\n    def run(self): ...\nBACKEND = 'a.A'\n", "run", "whatever loads A at a.py:3 may call it"),
    ("src/hooks.server.js", "export function handle() {}\n", "handle", "the language or a framework may call it"),
    ("test_a.py", "def test_run(): ...\n", "test_run", "the test runner may call it"),
    ("A.java", "class A {\n  @Scheduled(rate = 1) // Why.\n  public void run() {}\n}\n", "run", "@Scheduled may call it"),
    ("A.java", "@Entity class A {\n  private int size;\n}\n", "size", "@Entity may use it"),
    ("A.java", "class A {\n  @Bean int a() { return 1; }\n  @Deprecated void run() {}\n}\n", "run", ""),
    ("A.java", "import lib.Job;\nclass A implements Job {\n  @Override public void run() {}\n}\n", "run", "the library's type Job may call it"),
    ("A.java", "class A {\n  void f(int a, @Param(\"x\") List<Integer> b) {}\n}\n", "A.java:2:43", "@Param may use it"),
    ("a.ts", "class A {\n  @Get(':id')\n  run() {}\n}\n", "run", "@Get may call it"),
    ("a.rs", "#[get(\"/\")]\n/// Why.\n#[inline]\nfn run() {}\n", "run", "#[get] may call it"),
    ("a.rs", "#[derive(Debug, Clone)]\nstruct A { size: u8 }\n", "size", ""),
    ("a.rs", "struct A;\nimpl lib::Job for A {\n  fn run(&self) {}\n}\n", "run", "the library's type lib.Job may call it"),
    ("a.cs", "class A {\n  [HttpGet]\n  public void Run() {}\n}\n", "Run", "[HttpGet] may call it"),
    ("a.php", "<?php\nclass A {\n  #[Route('/')]\n  function run() {}\n}\n", "run", "#[Route] may call it"),
    ("tests/ATest.php", "<?php\nclass ATest {\n  #[Test]\n  function adds() {}\n}\n", "adds", "the test runner may call it"),
    ("a.kt", "class A {\n  @Bean\n  fun run() {}\n}\n", "run", "@Bean may call it"),
    ("a.swift", "class A {\n  @objc func run() {}\n}\n", "run", "@objc may call it"),
]  # fmt: skip


@pytest.mark.parametrize(("path", "text", "target", "said"), CASES)
def test_references_say_what_registers_a_symbol(bench, path, text, target, said):
    assert bench.write({path: text}).project.answer("references", target=target).registered == said


def test_every_answer_that_would_say_none_says_it(bench):
    project = bench.write({"a.py": "import app\n@app.task\ndef _run():\n    app.go()\n"}).project
    said = "@app.task may call it"
    assert project.ask("references", target="_run") == f"no certain uses\n{said}"
    assert project.ask("graph", target="_run").split("\n")[1:] == [
        "callers: none certain",
        f" {said}",
        "callees: none in the workspace",
        " 1 library call left out",
    ]
    assert [each.doubt for each in project.answer("lens").unused] == [said]
    rename = {"target": "_run", "rename": "go"}
    assert "@app.task may know _run by that name" in project.ask(
        "edit", edits=[rename], preview=True
    )
    assert bench.edit(target="_run", place="delete").endswith(f"_run: {said}")
