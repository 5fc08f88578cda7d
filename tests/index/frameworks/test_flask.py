import pytest

from tests.support.routes import routes

SHOP = {
    "shop/__init__.py": """\
from flask import Flask
from . import books, films

def create():
    app = Flask(__name__)
    books.bp.register_blueprint(films.bp)
    app.register_blueprint(books.bp, url_prefix="/b")
    @app.get("/")
    def index(): ...
    return app
""",
    "shop/books.py": """\
from flask import Blueprint, url_for

bp = Blueprint("books", __name__, url_prefix="/books")

@bp.route("/<int:number>", methods=["GET", "POST"])
def show(number):
    return url_for(".show", number=1), url_for("books.films.show"), url_for("books.kept")

@bp.route("/kept", endpoint="kept")
def kept(): ...
""",
    "shop/films.py": """\
from flask import Blueprint, url_for

bp = Blueprint("films", __name__, url_prefix="/films/")

@bp.route("/<path:rest>")
def show(rest):
    return url_for(".show"), url_for("books.show")
""",
    "shop/login.py": 'manager = make()\nmanager.login_view = "books.show"\n',
    "shop/decoy.py": 'from bottle import Bottle\napp = Bottle()\n@app.route("/no")\ndef no(): ...\n',
}


@pytest.fixture
def shop(project):
    return project.write(SHOP)


def test_blueprints_nest_and_a_registration_overrides_a_prefix(shop):
    assert routes(shop) == {
        "GET /": "create.index",
        "GET /b/{number}": "show",
        "POST /b/{number}": "show",
        "GET /b/kept": "kept",
        "GET /b/films/{rest...}": "show",
    }


def test_an_endpoints_name_is_a_use_of_its_view(shop):
    assert shop.uses("shop/books.py:6:5") == [
        "shop/books.py:7",
        "shop/films.py:7",
        "shop/login.py:2",
    ]


def test_renaming_a_view_rewrites_the_names_that_it_makes(shop):
    edits = [{"target": "shop/books.py:6:5", "rename": "view"}, {"target": "kept", "rename": "k"}]
    assert "login.py" not in shop.ask("edit", edits=edits)
    text = {
        name: (shop.root / f"shop/{name}.py").read_text() for name in ("books", "films", "login")
    }
    assert (
        '(".view", number=1), url_for("books.films.show"), url_for("books.kept")' in text["books"]
    )
    assert 'url_for(".show"), url_for("books.view")' in text["films"]
    assert '"books.view"' in text["login"]


def test_rules_that_helpers_and_loops_add(project):
    app = """\
from flask import Blueprint, Flask
from flask.views import MethodView, View
from flask_login import login_required

PREFIX = "/p"
class Item(MethodView):
    def get(self): ...
    def put(self): ...
class Page(View):
    methods = ["POST"]
    def dispatch_request(self): ...
def plain(): ...

def add(where, rules, view, **options):
    for rule in rules:
        where.add_url_rule(rule, view_func=view, **options)

def load(app: Flask):
    bp = Blueprint("bp", __name__)
    add(bp, ["/a", "/b"], Item.as_view("item"))
    add(bp, ["/c"], login_required(plain), methods=("DELETE",))
    bp.add_url_rule("/d", "d", Page.as_view("page"))
    app.register_blueprint(bp, url_prefix=app.config["PREFIX"])

lost = Blueprint("lost", __name__, url_prefix="/lost")
lost.route("/e")(plain)
"""
    assert routes(project.write({"app.py": app})) == {
        "GET /p/a": "Item.get",
        "PUT /p/a": "Item.put",
        "GET /p/b": "Item.get",
        "PUT /p/b": "Item.put",
        "DELETE /p/c": "plain",
        "POST /p/d": "Page.dispatch_request",
        "GET …/lost/e": "plain",
    }


def test_resources(project):
    app = """\
import flask_restful
from flask import Flask, url_for
from flask_restx import Api, Namespace, Resource

app = Flask(__name__)
class Own(flask_restful.Api):
    def add(self, resource, *urls, **options):
        urls = ["/own" + url for url in urls]
        self.add_resource(resource, *urls, **options)
old = Own(prefix="/v1")
old.init_app(app)
class OneBook(flask_restful.Resource):
    def get(self): return url_for("onebook"), url_for("cats_all_cats")
old.add_resource(OneBook, "/a", "/b/<id>")
old.add(OneBook, "/c", "/d", endpoint="other")

api = Api(app)
cats, dogs = api.namespace("cats"), Namespace("dogs")
api.add_namespace(dogs, path="/pets")
@cats.route("/")
class AllCats(Resource):
    def post(self): ...
@dogs.route("/<int:id>")
class Dog(Resource):
    def delete(self, id): ...
"""
    assert routes(project.write({"app.py": app})) == {
        "GET /v1/a": "OneBook.get",
        "GET /v1/b/{id}": "OneBook.get",
        "GET /v1/own/c": "OneBook.get",
        "GET /v1/own/d": "OneBook.get",
        "POST /cats/": "AllCats.post",
        "DELETE /pets/{id}": "Dog.delete",
    }
    edits = [{"target": "OneBook", "rename": "MyBook"}, {"target": "AllCats", "rename": "MyCats"}]
    project.answer("edit", edits=edits)
    assert 'url_for("mybook"), url_for("cats_my_cats")' in (project.root / "app.py").read_text()


def test_a_hook_selects_the_tests_of_its_blueprint(shop):
    shop.write(
        {
            "shop/guard.py": "from .films import bp\n@bp.before_request\ndef guard(): ...\n",
            "tests/test_films.py": 'def test_film(client):\n    client.get("/b/films/x")\n',
            "tests/test_home.py": 'def test_home(client):\n    client.get("/")\n',
        }
    )
    said = shop.ask("impact", targets=["guard"])
    assert "test_film" in said.partition("test_home")[0]
