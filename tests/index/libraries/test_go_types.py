"""Types flow through Go's libraries, each tool reaches them, and renames use what is known."""

import pytest
from lsprotocol import types

from lodemap_index.db.query import Query
from lodemap_index.languages.go.skimming import skim
from tests.index.libraries.go_installs import MANIFEST, download, home_of, last, machine, program

JOB = "type Job struct{}\nfunc (Job) Run() {}\n"
PAGE = "type Page struct{}\nfunc (Page) Handle(c *web.Engine) {}\nfunc (Page) Draw() {}\n"
PLATFORMS = {
    "a_windows.go": "package web\nfunc Open() {}\nfunc Registry() {}\nfunc use() { Open() }\n",
    "b.go": "//go:build plan9\n\npackage web\nfunc Open() {}\n",
    "b_test.go": "package web\nfunc Open() {}\nfunc Fake() {}\nfunc use() { Fake(); New() }\n",
    "a.go": "//go:build ignore\n\npackage main\nfunc Open() {}\n",
    "unix.go": "//go:build unix\n\npackage web\nfunc Open() {}\n",
}


@pytest.fixture
def cache(home, tmp_path, monkeypatch):
    return machine(tmp_path, monkeypatch)


@pytest.fixture
def app(project, cache):
    return project.write({"go.mod": MANIFEST, "main.go": program('web.New().Route("/")')})


@pytest.mark.parametrize(
    ("body", "word", "file"),
    [
        ('web.New().Route("/").Route("/")', "Route", "routes.go"),
        ("_ = web.Engine{Port: 1}", "Port", "engine.go"),
        ("_ = []web.Group{{Name: 1}}", "Name", "engine.go"),
        ("web.Box[Job]{}.Item.Run()", "Run", "main.go"),
        ("web.New().Close().Error()", "Error", "builtin.go"),
        ("append(make([]Job, 0), Job{})[0].Run()", "Run", "main.go"),
        ("for each := range maps.Values(map[int]Job{}) { each.Run() }", "Run", "main.go"),
        ("var x any = nil", "any", "builtin.go"),
        ("var x any = nil", "nil", "builtin.go"),
        ("_ = make([]Job, 0)", "make", "builtin.go"),
        ('var s struct{ *web.Engine }; s.Route("")', "Route", "routes.go"),
        ("var s struct{ *web.Engine }", "Engine", "engine.go"),
        ("var s struct{ web.Engine; own }; _ = s.Name", "Name", "main.go"),
        ("var s struct{ web.Engine; deep }; _ = s.state", "state", "main.go"),
        ("_ = struct{ http.Header; n int }{n: 1}", "n", "main.go"),
    ],
)
def test_a_name_is_followed(app, body, word, file):
    top = JOB + "type own struct { Name string; state int }\ntype deep struct{ own }\n"
    app.write({"main.go": program(body, "lib.test/web", "maps", "net/http", top=top)})
    assert home_of(app, word).rpartition("/")[2] == file


def test_what_a_library_may_hand_back_stays_possible(app):
    app.write({"main.go": program("web.Load(Job{}).Run()\nweb.Load(1).Run()", top=JOB)})
    assert app.answer("references", target="Job.Run").possible_total == 1


@pytest.mark.parametrize("path", ["lib.test/odd/core/v1", "lib.test/odd/client", "app/client"])
def test_a_package_with_another_name_than_its_folder(app, cache, path):
    text = "package v1\nfunc Dial() int\n"
    download(cache, "lib.test/odd@v1.0.0", {"core/v1/a.go": text, "client/a.go": text})
    app.write({"go.mod": MANIFEST + "require lib.test/odd v1.0.0\n"})
    app.write({"client/a.go": text, "decoy/a.go": text})
    app.write({"main.go": program("client := v1.Dial()\nclient.Close()", path)})
    assert home_of(app, "Dial").endswith(
        path.removeprefix("lib.test/odd").removeprefix("app/") + "/a.go"
    )


def test_the_usual_build_comes_first(app, cache):
    folder = download(cache, files=PLATFORMS)
    app.write({"main.go": program("web.Open()\nweb.Registry()\nweb.Fake()")})
    found = app.answer("definition", target=last(app, "Open")).definitions
    assert [each.path for each in found] == [f"{folder}/unix.go"]
    assert (home_of(app, "Registry"), home_of(app, "Fake")) == (f"{folder}/a_windows.go", "")


def test_a_file_outside_the_usual_build_sees_its_own_names(app, cache):
    folder = download(cache, files=PLATFORMS)
    assert home_of(app, "Fake", f"{folder}/b_test.go") == f"{folder}/b_test.go"
    assert home_of(app, "New", f"{folder}/b_test.go") == f"{folder}/engine.go"
    found = app.answer("definition", target=last(app, "Open", f"{folder}/a_windows.go"))
    assert f"{folder}/a_windows.go" in [each.path for each in found.definitions]


def test_only_the_files_that_declare_are_parsed(app, cache, monkeypatch):
    user = "package web\n// A type Engine.\nfunc use(e *Engine) { New().Route(`\nfunc New`) }\n"
    folder = download(cache, files=PLATFORMS | {"user.go": user})
    parsed, request = set(), Query._request
    monkeypatch.setattr(
        Query, "_request", lambda q, paths: parsed.update(paths) or request(q, paths)
    )
    assert home_of(app, "Route") == f"{folder}/routes.go"
    assert {p.rpartition("/")[2] for p in parsed if "web@" in p} == {"engine.go", "routes.go"}


def test_skimming_misses_no_declaration():
    found = skim(
        "/* package no */ package p; var a, b = 1, 2\nconst (c = `\n)\nfunc x`\n d,\n e = f(\n)\n"
        " g; h\n)\ntype(i[T any] struct{})\nvar m func()\nfunc(r*i[T])j(){}\n"
        "var n ctype\nfunc k[T any]() {}\nvar(l int)"
    )
    assert found.package == "p" and set("abcdeghiklmn") <= set(found.names.split())
    assert "i" in found.receivers.split()


@pytest.mark.parametrize("target", ["web.Engine.Route", "lib.test/web.Group.Route"])
def test_a_qualified_name_whether_or_not_it_is_imported(app, cache, target):
    assert app.uses(target) == ["main.go:5"]
    app.write({"main.go": "package main\n"})
    text = app.ask("read", targets=[target])
    assert text.startswith(f"{cache}/lib.test/web@v1.2.0/routes.go:2-3 (lib.test/web v1.2.0)\n")


def test_a_short_name_is_first_the_one_that_we_import(app, cache):
    assert "net/http/server.go" in app.ask("definition", target="http.Server")
    download(cache, files={"http/a.go": "package http\ntype Server int\n"})
    download(cache, "lib.test/tree@v0.4.0", {"http/a.go": "package http\ntype Server int\n"})
    app.write({"go.mod": MANIFEST.replace("0.3.0", "0.4.0")})
    app.write({"main.go": program("var _ http.Server", "lib.test/tree/http")})
    assert "tree@v0.4.0/http/a.go" in app.ask("definition", target="http.Server")


def test_a_package_as_a_target(app):
    app.write({"a.go": 'package main\nimport w "lib.test/web"\nvar _ = w.New()\n'})
    for target in "web", "lib.test/web", "main.go:2:10":
        assert "web@v1.2.0/doc.go" in app.ask("definition", target=target)
        assert app.uses(target) == ["a.go:2", "a.go:3", "main.go:2", "main.go:5"]
    used = app.answer("definition", target="main.go:5:1")
    assert used.library.name == "lib.test/web" and [each.line for each in used.imports] == [2]
    assert "serves pages" in app.ask("read", targets=["web"])
    assert "routes.go" in app.ask("outline", path="web")
    assert "server.go" in app.ask("outline", path="net/http")


def test_search_leaves_out_tests_and_other_platforms(app, cache):
    download(cache, files=PLATFORMS)
    found = app.answer("search", query="*", mode="symbol", library="web", limit=99).hits
    names = {hit.name for hit in found}
    assert "Engine" in names and not names & {"Fake", "Registry"}
    assert "Engine" not in app.names()


def test_references_of_a_package_that_is_missing(app):
    app.write({"main.go": program("gone.Dial()", "lib.test/gone")})
    assert app.uses("gone.Dial") == ["main.go:5"]


def test_an_editor_goes_on_from_inside_a_library(app, cache, editor_on):
    editor, engine = editor_on(app.root), cache / "lib.test/web@v1.2.0/engine.go"
    assert editor.definition(app.root / "main.go", 4, 5) == [(engine, 11, 5)]
    assert editor.definition(engine, 12, 18) == [(cache / "lib.test/tree@v0.3.0/tree.go", 1, 5)]


def test_a_call_through_a_librarys_interface_may_run_ours(app):
    top = PAGE + "type Mine struct{ *web.Engine }\nfunc (Mine) Close() error { return nil }\n"
    app.write({"main.go": program("web.Default().Handle(nil)\nweb.New().Close()", top=top)})
    handle, close = (app.answer("references", target=t) for t in ("Page.Handle", "Mine.Close"))
    assert (handle.total, handle.possible_total, close.total, close.possible_total) == (0, 1, 0, 0)


def test_an_editor_relates_our_types_to_a_librarys_interface(app, editor_on):
    app.write(
        {"main.go": program("_ = web.Options{Fallback: Page{}}\nweb.Handler.Handle", top=PAGE)}
    )
    editor, path = editor_on(app.root), app.root / "main.go"
    for column, line in (5, 2), (13, 3):
        found = editor.at("implementation", path, 8, column)
        assert [each.range.start.line for each in found] == [line]
    (page,) = editor.at("prepareTypeHierarchy", path, 2, 6)
    above = editor.request(
        types.TYPE_HIERARCHY_SUPERTYPES, types.TypeHierarchySupertypesParams(item=page)
    )
    assert [each.name for each in above] == ["Handler"]
    assert "lib.test/web v1.2.0" in editor.at("hover", path, 8, 1).contents.value


def rename(app, target):
    return app.ask("edit", edits=[{"target": target, "rename": "Other"}], preview=True)


@pytest.mark.parametrize(
    "body", ["_ = web.Options{Fallback: Page{}}", "var _ web.Handler = Page{}"]
)
def test_a_rename_knows_which_methods_a_librarys_interface_has(app, body):
    app.write({"main.go": program(f"{body}\nPage{{}}.Draw()", top=PAGE)})
    assert "Handle is a method of web.Handler" in rename(app, "Page.Handle")
    assert "warning" not in rename(app, "Page.Draw")


def test_a_librarys_method_is_not_renamed_with_our_interface(app):
    top = """
        type Router interface { Route(path string) *web.Group }
        type fake struct{}
        func (fake) Route(path string) *web.Group { return nil }
        func use(r Router) { r.Route("") }
        """
    app.write({"main.go": program('web.New().Route("/")\nuse(web.New())', top=top)})
    assert app.uses("Router.Route") == ["main.go:7"]
    assert "a library's value in main.go has to have Route" in rename(app, "Router.Route")


def test_a_method_that_comes_from_an_embedded_library_type(app):
    top = """
        type Router interface { Route(path string) *web.Group; Stop() }
        type fake struct{}
        func (fake) Route(path string) *web.Group { return nil }
        func (fake) Stop() {}
        type real struct{ *web.Engine }
        func (real) Stop() {}
        """
    app.write({"main.go": program("_ = real{}.Engine", top=top)})
    assert "real has Route from a library's type" in rename(app, "Router.Route")
    refusal = app.refusal("edit", edits=[{"target": last(app, "Engine"), "rename": "Other"}])
    assert "named after a library's type" in refusal
