"""Where TypeScript's libraries are found, what each tool says, and what cannot be read out."""

import json
import os
import shutil

import pytest

from tests.index.libraries.python_installs import defined, place, write
from tests.index.libraries.script_installs import NODE, application, compiler, package

APP = {"app.ts": 'import { open } from "kit";\nopen();\n'}
OPEN = "export declare function open(): void;\n"
SOURCE = "/** Opens it. */\nexport function open() { return 1; }\n"


@pytest.fixture
def store(project):
    return project.root / "node_modules"


def path_of(project, word="open", path="app.ts"):
    found = project.answer("definition", target=place(project, path, word)).definitions
    return found[0].path.rpartition("node_modules/")[2] if found else None


@pytest.mark.parametrize(
    ("manifest", "file"),
    [
        ({}, "index.d.ts"),
        ({"types": "./t/main.d.ts"}, "t/main.d.ts"),
        ({"typings": "t"}, "t/index.d.ts"),
        ({"main": "lib/a.js"}, "lib/a.d.ts"),
        ({"exports": "./a.mjs"}, "a.d.mts"),
        ({"exports": {"require": "./b.js", "import": {"types": "./a.d.ts"}}}, "a.d.ts"),
        ({"exports": {".": {"types@<4": "./b.d.ts", "default": "./a.js"}}}, "a.d.ts"),
        ({"typesVersions": {"<5": {"*": ["b"]}, ">=5.1": {"*": ["v5/*"]}}}, "v5/index.d.ts"),
        ({"exports": 3, "types": [], "typesVersions": {"*": 1}}, "index.d.ts"),
    ],
)
def test_a_manifest_names_the_declarations(project, store, manifest, file):
    compiler(store)
    package(store, "kit", {"b.d.ts": OPEN, "index.d.ts": OPEN, file: OPEN}, **manifest)
    assert path_of(application(project, APP)) == f"kit/{file}"


@pytest.mark.parametrize(
    ("resolution", "file"), [("bundler", "a.d.mts"), ("nodenext", "a.d.cts"), ("node", "a.d.ts")]
)
def test_the_config_chooses_among_conditions(project, store, resolution, file):
    files = dict.fromkeys(["a.d.mts", "a.d.cts", "a.d.ts"], OPEN)
    package(
        store, "kit", files, types="a.d.ts", exports={"import": "./a.mjs", "require": "./a.cjs"}
    )
    assert path_of(application(project, APP, moduleResolution=resolution)) == f"kit/{file}"


def test_subpaths_and_a_packages_own_imports(project, store):
    files = {"d/deep.d.ts": 'export * from "#inner";\n', "i.d.ts": OPEN}
    package(store, "kit", files, exports={"./*": "./d/*.js"}, imports={"#inner": "./i.js"})
    application(project, {"app.ts": APP["app.ts"].replace("kit", "kit/deep")})
    assert path_of(project) == "kit/i.d.ts"


def test_types_come_before_javascript_and_are_noticed(project, store):
    package(store, "@a/kit", {"index.js": "exports.open = function () {};\n"})
    application(project, {"app.ts": APP["app.ts"].replace("kit", "@a/kit")}, ["@a/kit"])
    assert path_of(project) == "@a/kit/index.js"
    package(store, "@types/a__kit", {"index.d.ts": OPEN})
    assert path_of(project) == "@types/a__kit/index.d.ts"
    assert "exports.open" in project.ask("read", targets=["@a/kit.open"])


@pytest.mark.parametrize("layout", ["nested", "pnpm"])
def test_a_package_has_its_own_dependencies(project, store, layout):
    package(store, "inner", {"index.d.ts": OPEN}, "1.0.0")
    home = store if layout == "nested" else store / ".pnpm/kit@1/node_modules"
    kit = package(home, "kit", {"index.d.ts": 'export * from "inner";\n'})
    package(
        kit / "node_modules" if layout == "nested" else home, "inner", {"index.d.ts": OPEN}, "2.0"
    )
    if layout == "pnpm":
        (store / "kit").symlink_to(kit)
    library = application(project, APP).answer("definition", target="app.ts:2:1").library
    assert (library.name, library.version) == ("inner", "2.0")


def test_a_package_that_no_manifest_lists_may_still_be_an_alias(project, store):
    package(store, "kit", {"index.d.ts": OPEN})
    application(project, APP | {"ours.ts": SOURCE}, ["other"])
    assert path_of(project) == "kit/index.d.ts"
    assert project.answer("references", target="ours.ts#open").possible


def test_missing_installed_and_upgraded(project, store):
    application(project, APP)
    assert project.answer("definition", target="app.ts:2:1").missing == "kit"
    assert "install the dependencies" in project.ask("status", view="doctor")
    for version in "1.0.0", "2.0.0":
        shutil.rmtree(store, ignore_errors=True)
        package(store, "kit", {"index.d.ts": "\n" * int(version[0]) + OPEN}, version)
        answer = project.answer("definition", target="app.ts:2:1")
        assert (answer.library.version, answer.definitions[0].line) == (
            version,
            int(version[0]) + 1,
        )
    assert "node_modules (1 packages)" in project.ask("status")


def test_the_config_chooses_the_global_names(project, store):
    compiler(store)
    package(store, "@types/spec", {"index.d.ts": "declare function describe(): void;\n"})
    package(store, "base", {"tsconfig.json": '{"compilerOptions": {"lib": ["ES5"], "types": []}}'})
    application(project, {"app.ts": "export {};\ndocument; describe(); Map; JSON;\n"})
    names = "document", "describe", "Map", "JSON"
    assert all(path_of(project, name) for name in names)
    project.write({"tsconfig.json": '{"extends": "base/tsconfig.json"}'})
    assert [bool(path_of(project, name)) for name in names] == [False, False, False, True]


def test_the_compiler_beside_node(project, tmp_path, monkeypatch):
    compiler(tmp_path / "prefix/lib/node_modules")
    write(tmp_path, {"prefix/bin/node": ""})
    (tmp_path / "prefix/bin/node").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/prefix/bin", prepend=os.pathsep)
    assert defined(project.write({"app.js": "'a'.trim();\n"}), "app.js", "trim") == [
        "lib.es5.d.ts String.trim"
    ]


@pytest.mark.parametrize("mapped", [False, True])
def test_read_prefers_the_source(project, store, mapped):
    files = {"dist/a.d.ts": OPEN, "dist/a.js": SOURCE, "src/a.ts": SOURCE}
    files["dist/a.d.ts.map"] = json.dumps({"sources": ["../src/a.ts" if mapped else "../../x.ts"]})
    package(store, "kit", files, main="dist/a.js")
    write(store, {"x.ts": SOURCE})
    assert path_of(application(project, APP)) == "kit/dist/a.d.ts"
    text = project.ask("read", targets=["kit.open"])
    assert ("src/a.ts" if mapped else "dist/a.js") in text and "return 1" in text


def test_names_places_references_and_search(project, store):
    compiler(store)
    package(store, "@types/node", NODE)
    package(store, "@a/kit", {"index.d.ts": "export class Box { open(): Box }\n"})
    code = 'import { Box } from "@a/kit";\nnew Box().open();\n'
    application(project, {"app.ts": code}, ["@a/kit"])
    for name in "@a/kit.Box.open", "path.join", "node:http.Message", "Array.find", "JSON.parse":
        assert name.rpartition(".")[2] in project.ask("read", targets=[name]).partition("\n")[2]
    assert project.uses("Box") == ["app.ts:1", "app.ts:2"]
    assert project.uses("Box.open") == ["app.ts:2"]
    inside = project.answer("definition", target="node_modules/@a/kit/index.d.ts:1:28")
    assert inside.definitions[0].name == "Box"
    assert "open" in project.ask("search", query="open", library="@a/kit")


@pytest.mark.parametrize("trick", ["types", "exports", "import", "reference", "file", "package"])
def test_nothing_but_a_packages_source_is_read(project, store, tmp_path, trick):
    private = package(tmp_path, "private", {"index.d.ts": OPEN})
    target = os.path.relpath(private / "index.d.ts", store / "kit")
    if trick == "package":
        store.mkdir()
        (store / "kit").symlink_to(private)
    elif trick == "file":
        (package(store, "kit", {}) / "index.d.ts").symlink_to(private / "index.d.ts")
    elif trick == "import":
        package(store, "kit", {"index.d.ts": f'export * from "{target}";\n'})
    elif trick == "reference":
        package(store, "@types/kit", {"index.d.ts": f'/// <reference path="{target}" />\n'})
    else:
        package(store, "kit", {}, **{trick: target})
    assert path_of(application(project, APP)) is None
    for path in private / "index.d.ts", store / "kit" / target:
        assert OPEN.strip() not in project.refusal("read", targets=[str(path)])


def test_a_linked_package_of_ours_is_no_library(project, store):
    application(project, APP | {"kit/package.json": '{"name": "kit"}', "kit/index.ts": SOURCE})
    store.mkdir()
    (store / "kit").symlink_to(project.root / "kit")
    assert project.uses("open") == ["app.ts:1", "app.ts:2"]
    assert not project.answer("definition", target="app.ts:2:1").external
