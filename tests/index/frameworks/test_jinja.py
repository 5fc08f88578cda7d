import pytest

from tests.support.marks import check_uses, renamed
from tests.support.templates import unmarked

MODELS = """\
class Book:
    def label(self): ...
    def sequel(self, n) -> "Book": ...
class Film:
    def label(self): ...
"""
SHOP = {
    "models.py": MODELS,
    "app.py": """\
from flask import Blueprint, Flask, render_template
from models import Book, Film

app, bp = Flask(__name__), Blueprint("books", __name__)
app.register_blueprint(bp)

@bp.route("/")
def index():
    books = [Book()]
    return render_template("index.html", books=books, **{"film": Film()})

def send(template, **values):
    return render_template(template + ".txt", **values)

def thank():
    send("mail/thanks", item=Film())

@app.context_processor
def featured():
    return dict(star=Book())

@app.template_filter()
def shout(text): ...

def best() -> Film: ...
def is_new(book): ...
app.jinja_env.globals["top"] = best
app.jinja_env.tests.update(new=is_new)
""",
    "templates/index.html": """\
{% import "macros.html" as macros %}
{%- for book in books|sort(attribute="x") if book is not new -%}  # is_new
{{ book.sequel(film.label()).label()|shout }}  # Book.label Film.label
{% include "row.html" %}
{% endfor %}
{% set one = film %}{{ one.label() }}  # Film.label
{% if star %}{% set one = star %}{% endif %}
{{ one.label() }}  # Book.label? Film.label?
{% set two = film.x["y"] %}{{ two.label() }}  # Book.label? Film.label?
{{ top().label() }}  # Film.label best
{{ star.label() }}  # Book.label
{% raw %}{{ top() }}{% endraw %}
<a href="{{ url_for('books.index') }}">{{ url_for(".index", page=1) }}</a>
{{ macros.show(film, other=star.sequel(1)) }}{{ macros.both(film) }}
""",
    "templates/row.html": "{{ book.label() }}  # Book.label\n",
    "templates/macros.html": """\
{% macro show(star, other=none) %}{{ star.label() }}  # Film.label
{{ other.label() }}{% endmacro %}  # Book.label
{% macro both(it) %}{{ it.label() }}{{ both(it) }}{% endmacro %}  # Book.label? Film.label?
""",
    "templates/mail/thanks.txt": "{{ item.label() }}  # Film.label\n",
}


@pytest.fixture
def shop(project):
    return project.write(unmarked(SHOP))


def test_names_are_typed_through_loops_calls_and_includes(shop):
    check_uses(shop, SHOP, "Book.label")
    check_uses(shop, SHOP, "Film.label")


def test_helpers_are_renamed_only_where_they_go_by_their_own_names(shop):
    assert shop.uses("best") == ["app.py:27", "templates/index.html:10"]
    assert shop.uses("is_new") == ["app.py:28", "templates/index.html:2"]
    assert not any("{{" in line for line in renamed(shop, "best", "finest")[1])
    assert renamed(shop, "shout", "yell")[1][-1].endswith("|yell }}")


def test_renaming_a_view_rewrites_url_for(shop):
    line = """<a href="{{ url_for('books.home') }}">{{ url_for(".home", page=1) }}</a>"""
    assert renamed(shop, "app.py:8:5", "home")[1] == ["def home():", line]


def test_starlette_takes_the_request_first_or_in_the_context(project):
    files = {
        "models.py": MODELS,
        "app.py": """\
from fastapi import FastAPI
from fastapi.templating import Jinja2Templates
from models import Book, Film
def extra(request): return {"star": Book()}
app, pages = FastAPI(), Jinja2Templates(directory="views", context_processors=[extra])
@app.get("/a")
def a(request):
    return pages.TemplateResponse(request, "a.html", {"it": Book()})
def b(request):
    return pages.TemplateResponse("b.html", {"request": request, "it": Film()})
def c(request):
    return pages.TemplateResponse(request=request, name="c.html", context={"it": Book()})
""",
        "views/a.html": "{{ it.label() }}  # Book.label\n",
        "views/b.html": "{{ it.label() }}  # Film.label\n{{ star.label() }}  # Book.label\n",
        "views/c.html": "{{ it.label() }}  # Book.label\n{{ url_for('a') }}\n",
    }
    check_uses(project.write(unmarked(files)), files, "Book.label")
    assert renamed(project, "app.py:7:5", "first")[1][-1] == "{{ url_for('first') }}"


@pytest.mark.parametrize("beside", ["# As in django.\n", "import django\n"])
def test_a_template_is_not_also_read_as_djangos(project, beside):
    page = "{% set film = made %}{{ film.label }}\n"
    project.write(unmarked(SHOP) | {"other.py": beside, "templates/index.html": page})
    assert project.uses("Film.label") == ["templates/mail/thanks.txt:1"]


LOGIN = {
    "app.py": """\
from flask import Flask, render_template
from flask_login import AnonymousUserMixin, LoginManager, current_user

class User:
    def may(self): ...
    def greet(self): ...
class Guest(AnonymousUserMixin):
    def may(self): ...
class Robot:
    def may(self): ...

login = LoginManager(Flask(__name__))
login.anonymous_user = Guest

@login.user_loader
def load(number):
    return User()

def home():
    current_user.may()  # User.may Guest.may
    current_user.greet()  # User.greet
    return render_template("home.html")
""",
    "templates/home.html": """\
{{ current_user.may() }}  # User.may Guest.may
{{ current_user.greet() }}  # User.greet
""",
}


@pytest.mark.parametrize("target", ["User.may", "Guest.may", "User.greet"])
def test_the_current_user_may_be_anonymous(project, target):
    check_uses(project.write(unmarked(LOGIN)), LOGIN, target)


@pytest.mark.parametrize("target", ["User.may", "Guest.may"])
def test_a_user_s_member_is_renamed_with_the_anonymous_user_s(project, target):
    _, changed = renamed(project.write(unmarked(LOGIN)), target, "can")
    assert changed == [
        *["def can(self): ..."] * 2,
        "current_user.can()",
        "{{ current_user.can() }}",
    ]


def test_a_keyword_is_renamed_with_its_filter_s_parameter(project):
    code = """\
from flask import Flask
app = Flask(__name__)
@app.template_filter()
def cut(text, size): ...
"""
    project.write({"app.py": code, "templates/a.html": "{{ a|cut(size=f(size=1))|pad(size=2) }}"})
    _, changed = renamed(project, "app.py:4:15", "most")
    assert changed == ["def cut(text, most): ...", "{{ a|cut(most=f(size=1))|pad(size=2) }}"]
