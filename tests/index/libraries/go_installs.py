"""A small Go installation and module cache, for tests."""

import re
import textwrap

STANDARD = {
    "builtin/builtin.go": """
        package builtin
        type string string
        type int int
        type any = interface{}
        type error interface { Error() string }
        type Type int
        var nil Type
        func len(v Type) int
        func append(slice []Type, elems ...Type) []Type
        func make(t Type, size ...int) Type
        """,
    "io/io.go": """
        // Package io moves bytes.
        package io
        type Writer interface { Write(p []byte) (int, error) }
        type Closer interface { Close() error }
        """,
    "iter/iter.go": "package iter\ntype Seq[V any] func(yield func(V) bool)\n",
    "maps/iter.go": """
        package maps
        import "iter"
        func Values[Map ~map[K]V, K comparable, V any](m Map) iter.Seq[V]
        """,
    "net/http/server.go": """
        package http
        import "golang.org/x/net/idna"
        type Header map[string][]string
        type Server struct { Profile idna.Profile }
        """,
    "vendor/golang.org/x/net/idna/idna.go": "package idna\ntype Profile struct { Strict bool }\n",
}
WEB = {
    "doc.go": "// Package web serves pages.\npackage web\n",
    "engine.go": """
        package web
        import "lib.test/tree"
        type Engine struct {
            Group
            Port int
            state int
        }
        type Group struct { Name string }
        type Handler interface { Handle(c *Engine) }
        type Options struct { Fallback Handler }
        type Box[T any] struct { Item T }
        func New() *Engine { return &Engine{} }
        func Root() tree.Node { return tree.Node{} }
        func Default() Handler { return nil }
        func Load(key any) any { return nil }
        """,
    "routes.go": """
        package web
        // Route adds a route.
        func (g *Group) Route(path string) *Group { return g }
        func (e *Engine) Close() error { return nil }
        """,
}
TREE = {"tree.go": "package tree\ntype Node struct { Depth int }\n"}
MANIFEST = "module app\ngo 1.22\nrequire (\n lib.test/web v1.2.0\n lib.test/tree v0.3.0\n)\n"


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text).lstrip("\n"))
    return folder


def toolchain(folder, version="1.22.3"):
    put(folder / "src", STANDARD)
    return put(folder, {"VERSION": f"go{version}\ntime 2024\n"})


def download(cache, module="lib.test/web@v1.2.0", files=WEB):
    (cache / "cache/download").mkdir(parents=True, exist_ok=True)
    return put(cache / re.sub("[A-Z]", lambda letter: f"!{letter[0].lower()}", module), files)


def machine(folder, monkeypatch):
    """Go, and two modules in the default cache, which is returned."""
    for name in "GOMODCACHE", "GOPATH", "GOENV", "GOFLAGS", "GOTOOLCHAIN", "GOWORK", "APPDATA":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GOROOT", str(toolchain(folder / "goroot")))
    cache = folder / "user/go/pkg/mod"
    download(cache)
    download(cache, "lib.test/tree@v0.3.0", TREE)
    return cache


def program(body, *imports, top=""):
    listed = "".join(f'import "{path}"\n' for path in imports or ["lib.test/web"])
    return f"package main\n{listed}{textwrap.dedent(top)}\nfunc main() {{\n{body}\n}}\n"


def last(project, word, path="main.go"):
    """The place where a word last stands in a file."""
    text = (project.root / path).read_text()
    at = [found.start() for found in re.finditer(rf"\b{word}\b", text)][-1]
    return f"{path}:{text.count(chr(10), 0, at) + 1}:{at - text.rfind(chr(10), 0, at)}"


def home_of(project, word, path="main.go"):
    """The file that declares a word; empty if none is known."""
    found = project.answer("definition", target=last(project, word, path)).definitions
    return found[0].path if found else ""
