import pytest

from tests.support.routes import defined, possible, routes

SHOP = {
    "shop/__init__.py": "",
    "shop/config.py": 'class Settings:\n    api: str = "/api"\nsettings = Settings()\n',
    "shop/books.py": """\
from fastapi import APIRouter as Router

router = Router(prefix="/books")

@router.get("/{isbn}")
def show(isbn: str):
    return load(isbn)

@router.delete("/{isbn}")
def drop(isbn: str): ...

@router.get("/new")
def newest(): ...

def load(isbn): ...
""",
    "shop/main.py": """\
import fastapi
from . import books
from .config import settings

def add_routes(application):
    application.include_router(books.router, prefix=f"{settings.api}/v1")

def create():
    app = fastapi.FastAPI()
    add_routes(app)
    return app
""",
    "shop/decoy.py": 'from other import Router\nr = Router()\n@r.get("/no")\ndef no(): ...\n',
    "tests/test_books.py": """\
BOOKS = "/api/v1/books"

def test_show(client):
    client.get(f"{BOOKS}/{make()}?full=1")

def test_drop(client):
    client.request("DELETE", BOOKS + "/1")

def test_newest(client):
    client.get("/api/v1/books/new/")

def fetch(client, url):
    return client.get(url)

def test_through_a_helper(client):
    fetch(client, "/api/v1/books/7")

def test_elsewhere(client):
    client.get("https://books.invalid/api/v1/books/7")
""",
}


@pytest.fixture
def shop(project):
    project.write(SHOP)
    return project


def test_a_path_is_put_together_through_prefixes_and_parameters(shop):
    assert routes(shop) == {
        "GET /api/v1/books/{isbn}": "show",
        "DELETE /api/v1/books/{isbn}": "drop",
        "GET /api/v1/books/new": "newest",
    }


@pytest.mark.parametrize(
    ("target", "lines"),
    [
        ("GET /api/v1/books/42", [6]),
        ("get /api/v1/books/new", [13]),
        ("DELETE /api/v1/books/{isbn}", [10]),
        ("/api/v1/books/{isbn}", [6, 10]),
        ("GET http://localhost:8000/api/v1/books/42?x=1", [6]),
        ("tests/test_books.py:16:22", [6]),
    ],
)
def test_a_route_leads_to_its_handler(shop, target, lines):
    assert defined(shop, target) == [f"shop/books.py:{line}" for line in lines]


def test_a_missing_route_is_refused_with_those_that_exist(shop):
    refusal = shop.refusal("definition", target="PUT /api/v1/books/1")
    assert "no route" in refusal
    assert "DELETE /api/v1/books/{isbn}" in refusal


def test_a_request_is_a_use_of_its_handler(shop):
    assert shop.uses("show") == ["tests/test_books.py:4", "tests/test_books.py:16"]
    assert shop.uses("drop") == shop.uses("DELETE /api/v1/books/1") == ["tests/test_books.py:7"]
    assert shop.uses("newest") == ["tests/test_books.py:10"]
    assert "it handles GET /api/v1/books/{isbn}" in shop.ask("references", target="show")


def test_routes_are_outlined_searched_and_read(shop):
    assert "\n 5 route GET /api/v1/books/{isbn}\n" in shop.ask("outline", path="shop/books.py")
    assert "GET /api/v1/books/new" in shop.ask("search", query="books/new", kind="route")
    assert "DELETE" in shop.ask("search", query="/api/v1/books/42")
    assert "return load(isbn)" in shop.ask("read", targets=["GET /api/v1/books/42"])


def test_a_call_path_goes_through_the_route(shop):
    path = shop.answer("graph", target="test_show", to="load").trees[0].rows
    assert [row.name for row in path] == ["GET /api/v1/books/{isbn}", "show", "load"]


def test_renaming_a_parameter_changes_the_path(shop):
    shop.answer("edit", edits=[{"target": "shop/books.py:6:10", "rename": "code"}])
    assert "GET /api/v1/books/{code}" in routes(shop)
    assert "DELETE /api/v1/books/{isbn}" in routes(shop)


def test_a_parameter_in_a_shared_prefix_is_only_listed(project):
    project.write(
        {
            "app.py": """\
from fastapi import APIRouter
router = APIRouter(prefix="/{shelf}")
@router.get("/a")
def a(shelf): ...
@router.get("/b")
def b(shelf): ...
"""
        }
    )
    assert "app.py:2" in possible(project, "app.py:4:7")
    assert project.uses("app.py:4:7") == []
    assert list(routes(project)) == ["GET …/{shelf}/a", "GET …/{shelf}/b"]


def test_a_changed_prefix_shows_at_once(shop):
    assert "GET /api/v1/books/new" in routes(shop)
    shop.write({"shop/config.py": SHOP["shop/config.py"].replace("/api", "/rest")})
    assert "GET /rest/v1/books/new" in routes(shop)
    assert shop.uses("newest") == []


def test_mounts_loops_and_starlettes_lists(project):
    project.write(
        {
            "app.py": """\
from fastapi import APIRouter, FastAPI
from starlette.applications import Starlette
from starlette.routing import Mount, Route

def files(request): ...
one, two = APIRouter(), APIRouter()
one.add_api_route("/one", files, methods=["PUT", "POST"])
@two.websocket("/two/{rest:path}")
def talk(): ...
inner = FastAPI()
for router in [one, two]:
    inner.include_router(router)
app = Starlette(routes=[Mount("/in", inner), Mount("/m", routes=[Route("/{n:int}", files)])])
"""
        }
    )
    assert routes(project) == {
        "PUT /in/one": "files",
        "POST /in/one": "files",
        "WS /in/two/{rest...}": "talk",
        "GET /m/{n}": "files",
    }
    assert defined(project, "/in/two/a/b") == ["app.py:9"]
    assert "no route" in project.refusal("definition", target="GET /m/word")


def test_each_case_of_a_parametrized_test_is_a_request(project):
    app = "from fastapi import FastAPI\napp = FastAPI()\n" + "".join(
        f'@app.get("/{name}")\ndef {name}(): ...\n' for name in ("one", "two", "three", "four")
    )
    tests = """\
import pytest
from main import app
@pytest.mark.parametrize("url", ["/one", pytest.param("/two", id="/four")])
def test_urls(client, url):
    client.get(url)
@pytest.mark.parametrize(("other", "name"), [("four", "three")])
def test_names(client, other, name):
    client.get(app.url_path_for(name))
"""
    project.write({"main.py": app, "test_main.py": tests})
    assert project.uses("one") == project.uses("two") == ["test_main.py:3"]
    assert project.uses("three") == ["test_main.py:6"]
    assert project.uses("four") == []
    answer = project.ask("edit", edits=[{"target": "three", "rename": "third"}], preview=True)
    assert '[("four", "third")]' in answer
