"""Completion in the installed libraries of Go, Rust and Java."""

import json

from lodemap_server.api.diagnostics import DIAGNOSTICS, DiagnosticsRequest
from tests.index.libraries import go_installs, java_installs, rust_installs
from tests.support.completion import check, details, offered


def test_go(project, tmp_path, monkeypatch):
    go_installs.machine(tmp_path, monkeypatch)
    project.write({"go.mod": "module shop.test/shop\nrequire lib.test/web v1.2.0\n"})
    text = 'package main\nimport "lib.test/web"\nfunc main() {\n\tif web.§\n}\n'
    check(project, "main.go", text, "Box Engine New -Route")
    check(project, "main.go", text.replace("§", "New().§"), "Close Port Name Route -state")
    check(project, "main.go", 'package main\nimport "lib.§"\n', "lib.test/web")


def test_an_alias_cannot_have_a_folder_outside_listed(project, tmp_path):
    (tmp_path / "outside/private").mkdir(parents=True)
    paths = {"far/*": [f"{tmp_path}/outside/*"], "up/*": ["../outside/*"]}
    options = {"compilerOptions": {"baseUrl": ".", "paths": paths}}
    project.write({"tsconfig.json": json.dumps(options)})
    for specifier in "far/", "up/", "../outside/", f"{tmp_path}/outside/":
        check(project, "app.ts", f"import a from '{specifier}§'", "")


def test_rust(project, tmp_path, monkeypatch):
    home = rust_installs.use_home(monkeypatch, tmp_path / "cargo")
    rust_installs.toolchain(home)
    more = "pub fn open() {}\n#[doc(hidden)]\npub fn secret() {}\nfn own() {}\n"
    files = rust_installs.WEB | {"src/lib.rs": rust_installs.WEB["src/lib.rs"] + more}
    rust_installs.unpack(home, files=files)
    project.write(rust_installs.application(""))
    body = "use web::prelude::*;\nfn main(items: Vec<u8>) {\n    %s\n}\n"
    check(project, "src/main.rs", body % "web::§", "Client fail open -secret -own")
    check(project, "src/main.rs", body % "items.§", "push")
    check(project, "src/main.rs", body % "items.iter().§", "map only")


def test_java(project, tmp_path, monkeypatch):
    java_installs.machine(tmp_path, monkeypatch)
    body = "%sclass App {\n    void main() {\n        %s\n    }\n}\n"
    check(project, "App.java", body % ("", "java.util.§"), "List Map function stream")
    check(project, "App.java", body % ("", "new Thread().§"), "run -name -priority")
    assert details(project, "App.java", body % ("", "List.§"), "of").statement == (
        "import java.util.List;"
    )
    starred = body % ("import java.util.*;\n", "List.§")
    assert offered(project, "App.java", starred, with_imports=True)[0] == "of"


def test_a_class_that_a_star_import_supplies_is_not_undefined(project, tmp_path, monkeypatch):
    java_installs.machine(tmp_path, monkeypatch)
    project.write({"App.java": "import java.util.*;\nclass App { List<Lost> a; Supplier<App> b; }"})
    found = project.client.call(DIAGNOSTICS, DiagnosticsRequest(path="App.java"))
    assert [each.message.split()[0] for each in found.findings] == ["`Lost`", "`Supplier`"]
