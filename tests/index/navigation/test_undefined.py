"""Undefined names, the imports that would supply them, and unused imports.

A case in `names/` is a title, what is reported for its first file, and the files. Nothing else may
be reported.
"""

import re
from pathlib import Path

import pytest

from lodemap_index.api.navigation import (
    supplying_import,
    undefined_names,
    unused_imports,
    why_unchecked,
)
from tests.index.libraries.java_installs import jdk
from tests.support.imports import revision_of  # noqa: F401


def cases():
    for page in sorted(Path(__file__).with_name("names").glob("*.txt")):
        for block in re.split(r"(?m)^=== ", page.read_text("utf-8"))[1:]:
            head, *parts = re.split(r"(?m)^--- (.*)\n", block)
            title, *expected = head.strip().split("\n")
            files = dict(zip(parts[::2], parts[1::2], strict=True))
            yield pytest.param(files, expected, id=f"{page.stem}: {title}")


def report(query, path):
    lines = [f"unchecked: {cause}"] if (cause := why_unchecked(query, path)) else []
    for name in dict.fromkeys(each.name for each in undefined_names(query, path)):
        statement = supplying_import(query, path, name)
        lines.append(f"undefined {name}: {statement}" if statement else f"undefined {name}")
    return lines + [f"unused {each.name}" for each in unused_imports(query, path)]


@pytest.mark.parametrize(("files", "expected"), list(cases()))
def test_case(revision_of, files, expected, tmp_path, monkeypatch):  # noqa: F811
    # The cases are for a JDK with no sources, and no other may be of its release to lend it some.
    monkeypatch.setenv("JAVA_HOME", str(jdk(tmp_path / "jdk", "99", has_sources=False)))
    assert report(revision_of(files).query, next(iter(files))) == expected


def test_each_use_is_given_with_its_place(revision_of):  # noqa: F811
    text = "\ufeffimport os\r\né = größe + größe\r\n"
    query = revision_of({"a.py": text}).query
    data = query.source("a.py").data
    found = [*undefined_names(query, "a.py"), *unused_imports(query, "a.py")]
    assert [data[each.start : each.end].decode() for each in found] == ["größe", "größe", "os"]


@pytest.mark.parametrize("path", ["notes.txt", "a.md", "gone.py"])
def test_nothing_is_said_of_what_is_no_program(revision_of, path):  # noqa: F811
    query = revision_of({"notes.txt": "a b", "a.md": "# a\n"}).query
    assert undefined_names(query, path) == unused_imports(query, path) == []
    assert supplying_import(query, path, "a") == ""
