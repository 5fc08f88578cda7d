"""A library site is judged by its word and its module, wherever the server keeps the file."""

import json
import re
from pathlib import Path

import pytest

from bench.common.corpus import fetch
from bench.common.lsp_client import Site
from bench.navigation import environments
from bench.navigation.library_sites import declaration_files, is_right, module_of

APPS = Path(environments.__file__).with_name("apps")


@pytest.mark.parametrize(
    ("language", "path", "expected"),
    [
        ("python", ".venv/lib/python3.11/site-packages/a-stubs/b.pyi", ("library", "a/b")),
        ("python", "/usr/lib/python3.11/json/__init__.py", ("standard", "json")),
        ("typescript", "node_modules/typescript/lib/lib.es5.d.ts", ("standard", "lib.es5")),
        ("go", "/home/go/pkg/mod/x.org/a@v1.0.0/src/b.go", ("library", "x.org/a@v1.0.0/src/b")),
        ("go", "/usr/local/go/src/go/ast/ast.go", ("standard", "go/ast/ast")),
        ("go", "cmd/go/src/main.go", None),
        ("rust", "/c/registry/src/index-1/a-1.0.0/src/lib.rs", ("library", "a-1.0.0/src/lib")),
        ("rust", "/r/src/rust/library/core/src/option.rs", ("standard", "core/src/option")),
        ("java", "/t/from-jdk/java.base/java/util/List.java", ("standard", "java/util/List")),
    ],
)
def test_a_module_names_nothing_of_the_machine(
    language: str, path: str, expected: tuple[str, str] | None
) -> None:
    assert module_of(language, path) == expected


def test_the_first_location_must_have_the_word_and_the_module(tmp_path: Path) -> None:
    for package in "util", "awt":
        (folder := tmp_path / "java.base/java" / package).mkdir(parents=True)
        (folder / "List.java").write_text("interface List {}")
    row = {"name": "List", "tag": "standard", "accept": ["java/util/List"]}
    right = Site(str(tmp_path / "java.base/java/util/List.java"), 0, 10)
    namesake = right._replace(path=str(tmp_path / "java.base/java/awt/List.java"))
    assert is_right(tmp_path, row, [right, namesake])
    for found in [], [namesake, right], [right._replace(column=0)]:
        assert not is_right(tmp_path, row, found)


def test_a_declaration_map_ties_a_stub_to_its_source(tmp_path: Path) -> None:
    package = tmp_path / "node_modules/@scope/name"
    (package / "dist").mkdir(parents=True)
    (package / "dist/a.d.ts.map").write_text(json.dumps({"sources": ["../src/a.ts"]}))
    assert declaration_files(package / "src/a.ts") == [package / "dist/a.d.ts"]
    assert declaration_files(package / "src/b.ts") == []


def test_a_kept_folder_is_laid_out_once(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(environments.LAYOUTS, "go", lambda _, root: root.mkdir())
    gold = {"corpus": "go:a@v1", "root": ".", "language": "go", "install": [], "before": ""}
    with environments.application(gold, tmp_path / "kept") as root:
        (root / "mine").touch()
    with environments.application(gold, tmp_path / "kept") as root:
        assert (root / "mine").exists()
    other = environments.application(gold | {"corpus": "go:a@v2"}, tmp_path / "kept")
    with pytest.raises(RuntimeError, match="holds something else"), other:
        pass


@pytest.mark.parametrize("spec", ["go:x.org/a@latest", "crate:a@1", "maven:a:b", "gem:a@1"])
def test_a_corpus_must_be_pinned(spec: str) -> None:
    with pytest.raises(ValueError, match="bad spec"):
        fetch(spec)


def test_gold_sets_hold_no_absolute_path_or_address() -> None:
    sets = list(APPS.rglob("*.json"))
    assert sets
    assert not [path.name for path in sets if re.search('"/|://', path.read_text())]
