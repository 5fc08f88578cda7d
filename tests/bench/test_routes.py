"""The route benchmark's rules, and that it can report a disagreement."""

import json
from pathlib import Path

import pytest

from bench.frameworks import score_routes
from bench.frameworks.comparison import Hit, Row, compare
from bench.frameworks.paths import spellings

SETS = sorted(Path(score_routes.__file__).parent.glob("*/*.json"))


def hit(name, handler="", file="shop/web.py"):
    method, path = name.split(" ")
    return Hit(method, path, file, 1, handler)


@pytest.mark.parametrize(
    ("framework", "path", "expected"),
    [
        ("fastapi", "/files/{id:int}/{rest:path}", "/files/{}/{}"),
        ("flask", "/<any(a, b):kind>/<id>.json", "/{}/{}.json"),
        ("spring", r"/years/{year:\d{4}}/**", "/years/{}/{}"),
        ("gin", "/apps/:id/*rest", "/apps/{}/{}"),
        ("chi", "/users/{id:[0-9]+}/", "/users/{} /users/{}/"),
        ("express", r"/users/:id(\d+)", "/users/{} /users/{}/"),
        ("express", "/users/:id?", "/users /users/ /users/{} /users/{}/"),
        ("nestjs", "/users{/:id}", "/users /users/ /users/{} /users/{}/"),
        ("express", "*", "/{} /{}/"),
        ("express", "/", "/"),
        ("django", r"/tummy\-time/(?P<pk>[0-9]+)/\Z", "/tummy-time/{}/"),
        ("django", r"/a/(?P<n>(?:x|[()])+)/(\d{4})\.json$", "/a/{}/{}.json"),
        ("django", r"/list(?:/page/(?P<n>\d+))?/?$", "/list /list/ /list/page/{} /list/page/{}/"),
        ("django", r"/(?:new|add)/.*", "/new/{} /add/{}"),
    ],
)
def test_a_frameworks_path_is_read(framework, path, expected):
    assert spellings(framework, path) == set(expected.split())


def test_a_wrong_method_prefix_or_final_slash_is_both_missing_and_extra():
    table = [Row("GET", "/api/a"), Row("GET", "/api/b"), Row("GET", "/c/"), Row("GET", "/d/{x}")]
    wrong = [hit("ANY /api/a"), hit("GET /b"), hit("GET /c")]
    result = compare("fastapi", table, [*wrong, hit("GET /d/{y}"), hit("GET /d/{z}")])
    assert (result.missing, result.extra) == (table[:3], wrong)
    figures = score_routes.figures(result)
    assert (figures["precision"], figures["recall"]) == (0.25, 0.25)


def test_listing_nothing_has_no_precision():
    figures = score_routes.figures(compare("flask", [Row("GET", "/")], []))
    assert (figures["precision"], figures["recall"]) == (None, 0)


def test_head_counts_only_without_get_and_every_method_is_any():
    every = "GET HEAD POST PUT PATCH DELETE OPTIONS TRACE CONNECT".split()
    table = [Row("GET", "/a"), Row("HEAD", "/a"), Row("HEAD", "/b"), Row("GET", "/d")]
    table += [Row(method, "/c") for method in every]
    result = compare("gin", table, [hit("GET /a"), hit("ANY /c"), hit("GET /d"), hit("HEAD /d")])
    assert (result.found, result.missing, result.extra) == (3, [Row("HEAD", "/b")], [])


def test_a_table_without_methods_is_compared_by_path():
    result = compare("django", [Row("", r"/a/\Z")], [hit("GET /a/"), hit("POST /a/")])
    assert (result.found, result.right, result.extra) == (1, 1, [])


def test_libraries_tests_and_other_folders_are_left_out():
    table = [Row("GET", "/docs", "", "library"), Row("ANY", "/{p:path}", "", "library")]
    elsewhere = [hit("GET /x", file=file) for file in ("shop/tests/app.py", "shopping/web.py")]
    listed = [hit("GET /docs"), hit("GET /{rest...}"), *elsewhere]
    result = compare("fastapi", table, listed, "shop")
    assert (result.missing, result.extra, result.right, result.left_out) == ([], [], 0, 4)
    assert compare("fastapi", table, [hit("GET /{id}")]).extra == [hit("GET /{id}")]


def test_handlers_agree_by_whole_names():
    table = [Row("GET", "/a", "Users"), Row("GET", "/b", "show"), Row("GET", "/c")]
    listed = [hit("GET /a", "web.Users.get"), hit("GET /b", "web.show_all"), hit("GET /c", "c")]
    result = compare("flask", table, listed)
    assert (result.handlers_right, result.wrong_handlers) == (1, [(table[1], listed[1])])


def test_the_pinned_commit_is_laid_out_and_a_changed_copy_is_refused(tmp_path):
    origin, kept = tmp_path / "origin", tmp_path / "kept/shop"
    origin.mkdir()
    score_routes.git(origin, "init", "-q")
    for text in "first", "second":
        (origin / "app.py").write_text(text)
        score_routes.git(origin, "add", ".")
        author = "-c", "user.name=a", "-c", "user.email=a@example.com"
        score_routes.git(origin, *author, "commit", "-qm", text)
    routes = {"repository": str(origin), "commit": score_routes.git(origin, "rev-parse", "HEAD^")}
    with score_routes.source(routes, kept) as root:
        assert (root / "app.py").read_text() == "first"
    (kept / "app.py").write_text("changed")
    with pytest.raises(RuntimeError, match="something else"), score_routes.source(routes, kept):
        pass


@pytest.mark.parametrize("path", SETS, ids=lambda path: path.stem)
def test_a_set_gives_its_credit_and_its_paths_can_be_read(path):
    routes = json.loads(path.read_text())
    assert routes["licence"] and routes["credit"] and routes["made"]
    rows = [Row(*row) for row in routes["table"]]
    paths = {p for r in rows if not r.left_out for p in spellings(routes["framework"], r.path)}
    unread = [p for p in paths if not p.startswith("/") or set(p) & set(r"\()<>[]:*?^$")]
    assert len(paths) > 10 and len(unread) == 0
