"""Where Go's libraries are found, at which versions, and what is never read."""

import os
import shutil

import pytest

from tests.index.libraries.go_installs import (
    MANIFEST,
    TREE,
    WEB,
    download,
    home_of,
    last,
    machine,
    program,
    put,
    toolchain,
)

VENDORED = (
    "# lib.test/web v1.2.0\n## explicit\nlib.test/web\n# lib.test/tree v0.3.0\nlib.test/tree\n"
)


@pytest.fixture
def cache(home, tmp_path, monkeypatch):
    return machine(tmp_path, monkeypatch)


@pytest.fixture
def app(project, cache):
    return project.write({"go.mod": MANIFEST, "main.go": program("len(web.Root().Depth)")})


def library(project, word, path="main.go"):
    found = project.answer("definition", target=last(project, word, path)).library
    return found and found.title


def test_the_default_cache_and_goroot(app, cache, tmp_path):
    assert home_of(app, "Root") == f"{cache}/lib.test/web@v1.2.0/engine.go"
    assert library(app, "Depth") == "lib.test/tree v0.3.0"
    assert library(app, "len") == "go 1.22.3"
    places = [f"{cache} (2 modules)", f"{tmp_path}/goroot (Go 1.22.3)"]
    assert app.answer("status").libraries == {"go": places}


@pytest.mark.parametrize("how", ["GOMODCACHE", "GOPATH", "env file", "setting"])
def test_a_cache_elsewhere(app, cache, tmp_path, monkeypatch, how):
    top = app.root / ".cache/go" if how == "setting" else tmp_path / "other"
    shutil.move(cache, moved := top / "pkg/mod")
    if how == "setting":
        app.write({".lodemap.toml": 'environment = ".cache/go"\n'})
    elif how == "env file":
        put(tmp_path / "user", {".config/go/env": f"GOMODCACHE={moved}\n"})
    else:
        monkeypatch.setenv(how, f"{top}{os.pathsep}/none" if how == "GOPATH" else str(moved))
    assert library(app, "Root") == "lib.test/web v1.2.0"


def test_goroot_is_beside_the_real_program(app, tmp_path, monkeypatch):
    root = put(toolchain(tmp_path / "sdk", "1.23.1"), {"bin/go": ""})
    (root / "bin/go").chmod(0o755)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/go").symlink_to(root / "bin/go")
    monkeypatch.delenv("GOROOT")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    assert library(app, "len") == "go 1.23.1"


@pytest.mark.parametrize(
    ("line", "setting", "expected"),
    [
        ("go 1.24", "", "1.24.0"),
        ("toolchain go1.24.5", "auto", "1.24.5"),
        ("go 1.24", "local", "1.22.3"),
        ("go 1.21.0", "", "1.22.3"),
        ("go 1.25.0", "", "1.22.3"),
        ("", "go1.24.5", "1.24.5"),
    ],
)
def test_the_toolchain_that_is_asked_for(app, cache, monkeypatch, line, setting, expected):
    for version in "1.21.0", "1.24.0", "1.24.5":
        toolchain(cache / f"golang.org/toolchain@v0.0.1-go{version}.linux-amd64", version)
    monkeypatch.setenv("GOTOOLCHAIN", setting)
    app.write({"go.mod": MANIFEST.replace("go 1.22", line)})
    assert library(app, "len") == f"go {expected}"


def test_the_standard_library_has_its_own_vendor(app, cache):
    download(cache, "golang.org/x/net@v0.1.0", {"idna/idna.go": "package idna\n"})
    app.write({"go.mod": MANIFEST + "require golang.org/x/net v0.1.0\n"})
    app.write({"main.go": program("_ = http.Server{}.Profile.Strict", "net/http")})
    assert home_of(app, "Strict").endswith("/src/vendor/golang.org/x/net/idna/idna.go")


def test_capitals_and_nested_modules(app, cache):
    download(cache, "lib.test/Big@v1.0.0", {"v2/tree/a.go": TREE["tree.go"]})
    download(cache, "lib.test/Big/v2@v2.0.0-RC1", {"tree/a.go": TREE["tree.go"]})
    app.write(
        {"go.mod": "module app\nrequire lib.test/Big v1.0.0\nrequire lib.test/Big/v2 v2.0.0-RC1"}
    )
    app.write({"main.go": program("_ = tree.Node{}", "lib.test/Big/v2/tree")})
    assert library(app, "Node") == "lib.test/Big/v2 v2.0.0-RC1"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("replace lib.test/tree => fork.test/tree v1.0.0", "fork.test/tree v1.0.0"),
        ("replace lib.test/tree v0.3.0 => lib.test/tree v0.10.0", "lib.test/tree v0.10.0"),
        ("replace lib.test/tree v0.1.0 => fork.test/tree v1.0.0", "lib.test/tree v0.3.0"),
        ("replace lib.test/tree => ../checkout", "lib.test/tree"),
        ("replace lib.test/tree => ./inner", None),
    ],
)
def test_replacements_hold_for_a_dependency_too(app, cache, tmp_path, line, expected):
    for module in "fork.test/tree@v1.0.0", "lib.test/tree@v0.10.0":
        download(cache, module, TREE)
    for folder in tmp_path / "checkout", app.root / "inner":
        put(folder, TREE | {"go.mod": "module lib.test/tree\n"})
    app.write({"go.mod": f"{MANIFEST}{line}\n"})
    assert library(app, "Depth") == expected


def test_a_go_work_takes_the_highest_version(app, cache):
    download(cache, "lib.test/tree@v0.10.0", TREE)
    app.write({"tool/go.mod": "module tool\nrequire lib.test/tree v0.10.0\n"})
    assert library(app, "Depth") == "lib.test/tree v0.3.0"
    app.write({"go.work": "use (\n.\n./tool\n)\n"})
    assert library(app, "Depth") == "lib.test/tree v0.10.0"


def test_each_module_has_its_own_versions(app, cache):
    download(cache, "lib.test/web@v1.3.0")
    download(cache, "lib.test/tree@v0.4.0", TREE)
    newer = MANIFEST.replace("1.2.0", "1.3.0").replace("0.3.0", "0.4.0")
    app.write({"tool/go.mod": newer, "tool/main.go": program("_ = web.Root().Depth")})
    assert library(app, "Depth", "tool/main.go") == "lib.test/tree v0.4.0"
    assert library(app, "Depth") == "lib.test/tree v0.3.0"


def test_an_old_manifest_leaves_versions_to_go_sum(app):
    summed = "lib.test/tree v0.3.0 h1:a=\nlib.test/tree v0.9.0/go.mod h1:b=\n"
    app.write({"go.mod": "module app\nrequire lib.test/web v1.2.0\n", "go.sum": summed})
    assert library(app, "Depth") == "lib.test/tree v0.3.0"


def test_the_manifest_may_lie_above_the_root(new_project, cache, tmp_path):
    put(tmp_path / "whole", {"go.mod": MANIFEST})
    part = new_project("whole/part").write({"main.go": program("web.New()")})
    assert library(part, "New") == "lib.test/web v1.2.0"


@pytest.mark.parametrize("flags", ["", "-mod=mod"])
def test_vendor_comes_before_the_cache(app, monkeypatch, flags):
    monkeypatch.setenv("GOFLAGS", flags)
    put(app.root / "vendor/lib.test/web", WEB)
    put(app.root / "vendor/lib.test/tree", TREE)
    app.write({"vendor/modules.txt": VENDORED})
    assert (home_of(app, "Depth") == "vendor/lib.test/tree/tree.go") == (not flags)
    assert library(app, "Depth") == "lib.test/tree v0.3.0"


def test_a_download_and_an_upgrade_are_noticed(app, cache):
    assert library(app, "Root") == "lib.test/web v1.2.0"
    app.write({"go.mod": MANIFEST.replace("1.2.0", "1.3.0")})
    assert app.answer("definition", target=last(app, "Root")).missing == "lib.test/web"
    assert "go mod download" in app.ask("status", view="doctor")
    mark = put(cache / "cache/download/lib.test/web/@v", {"v1.3.0.partial": ""}) / "v1.3.0.partial"
    download(cache, "lib.test/web@v1.3.0", {"doc.go": WEB["doc.go"]})
    assert library(app, "Root") is None
    download(cache, "lib.test/web@v1.3.0")
    mark.unlink()
    assert library(app, "Root") == "lib.test/web v1.3.0"


def test_a_new_go_is_noticed(app, tmp_path):
    shutil.rmtree(tmp_path / "goroot")
    assert app.answer("definition", target=last(app, "len")).external
    assert "install Go" in app.ask("status", view="doctor")
    for version in "1.22.3", "1.23.10":
        toolchain(tmp_path / "goroot", version)
        assert library(app, "len") == f"go {version}"


@pytest.mark.parametrize(
    "manifest",
    [
        "replace lib.test/web => ../private",
        "replace lib.test/web => ./link",
        "replace lib.test/web => ../../../../private v1.0.0",
        "require lib.test/web v1.2.0/../../../../../../private",
    ],
)
def test_a_manifest_cannot_name_just_any_folder(app, tmp_path, manifest):
    private = put(tmp_path / "private", WEB | {"go.mod": "module private\n"})
    (app.root / "link").symlink_to(private)
    app.write({"go.mod": f"module app\n{manifest}\n"})
    assert home_of(app, "Root") == ""
    assert app.refusal("read", targets=[f"{private}/engine.go"])


def test_an_import_cannot_climb_out(app, tmp_path):
    put(tmp_path / "web", WEB)
    app.write({"main.go": program("web.Root()", "io/../../../web")})
    assert home_of(app, "Root") == ""


@pytest.mark.parametrize("link", ["vendor", "vendor/lib.test/web", "vendor/lib.test/web/engine.go"])
def test_a_link_in_vendor_leads_nowhere(app, tmp_path, link):
    for top in app.root, tmp_path / "private":
        put(top / "vendor/lib.test/web", WEB)
        put(top, {"vendor/modules.txt": VENDORED})
    shutil.move(app.root / link, tmp_path / "moved")
    (app.root / link).symlink_to(tmp_path / "private" / link)
    assert home_of(app, "Root") == ""
    assert app.refusal("read", targets=["vendor/lib.test/web/engine.go"])


def test_only_source_is_read_from_the_cache(app, cache):
    put(cache, {"lib.test/web@v1.2.0/notes.txt": "x", "cache/vcs/a@v1.0.0/a.go": "package a"})
    for path in "lib.test/web@v1.2.0/notes.txt", "cache/vcs/a@v1.0.0/a.go":
        assert app.refusal("read", targets=[f"{cache}/{path}"])
