"""`check build` where the index has to stand in for a checker."""


def lines_of(project):
    head, *rest = project.ask("check", action="build").split("\n")
    return [head.partition(" in ")[0], *rest]


def test_undefined_names_fail_it_and_unused_imports_do_not(project):
    project.write({"a.py": "import os\n\ndef f():\n    return date.today(), date.min\n"})
    assert lines_of(project) == [
        "build failed: 1 error",
        "a.py:4 undefined date; try: from datetime import date",
        "a.py:1 unused import os",
        "syntax and names were checked, not types: the project names no checker",
    ]
    project.write({"a.py": "import os\n"})
    (part,) = project.answer("check", action="build").parts
    assert (part.status, part.unused_imports_total, part.diagnostics) == ("passed", 1, [])
    assert project.answer("check", action="build").reused


def test_it_says_where_it_cannot_tell(project):
    files = {"a.py": "from b import gone\ngone()\n", "b.py": "", "c.py": "from os import *\nx\n"}
    project.write(files | {"d.rb": "x\n", "e.rb": "y\n", "README.md": "# a\n"})
    assert lines_of(project)[1:] == [
        "a.py:1 undefined gone: not in b",
        "syntax and names were checked, not types: the project names no checker",
        "undefined names may be missed in 3 files: ruby (2), a star import (1)",
    ]


def test_it_claims_no_more_than_syntax_where_no_name_was_checked(project):
    project.write({"a.rb": "missing\n"})
    assert lines_of(project)[:2] == [
        "build passed",
        "only syntax was checked: the project names no checker",
    ]


def test_go_refuses_an_unused_import(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    project.write({"go.mod": "module a\n", "a.go": 'package a\n\nimport "os"\n'})
    assert lines_of(project) == [
        "build failed: 1 error",
        "a.go:3 unused import os",
        "syntax and names were checked, not types: go is not installed",
    ]
