"""Paths, searches and targets that pass through what a framework provides."""

import pytest

from lodemap_index.db import analysis
from lodemap_index.wiring import links

SHOP = {
    "settings.py": 'ROOT_URLCONF = "shop.urls"\n',
    "shop/models.py": """\
from django.db import models
class Shelf(models.Model): ...
class Book(models.Model):
    shelf = models.ForeignKey(Shelf, models.CASCADE)
    def label(self): ...
    def take(self):
        self.shelf_id = None
def is_out(book: Book):
    return book.shelf_id
""",
    "shop/urls.py": """\
from django.urls import path
from django.views.generic import DetailView
from .models import Book
class Page(DetailView):
    model = Book
urlpatterns = [path("shop/books/<int:pk>/", Page.as_view())]
""",
    "shop/templates/shop/book_detail.html": "{{ book.label }}",
}


@pytest.mark.parametrize("goal", ["Book.label", "Book"])
def test_a_path_leads_through_a_class_that_handles_a_route(project, goal):
    answer = project.write(SHOP).ask("graph", target="GET /shop/books/1/", to=goal)
    assert "Page" in answer
    assert goal in answer.splitlines()[-1]


@pytest.mark.parametrize("part", ["/books/{pk}", "/books/"])
def test_search_finds_a_route_by_a_part_of_its_path(project, part):
    files = {**SHOP, "shop/urls.py": SHOP["shop/urls.py"].replace('"shop/', '"shop/" + "')}
    hits = project.write(files).answer("search", query=part).hits
    assert [hit.name for hit in hits] == ["GET /shop/books/{pk}/"]


def test_a_generated_member_that_a_method_assigns_keeps_its_uses(project):
    assert "shop/models.py:9" in project.write(SHOP).uses("Book.shelf_id")


def test_what_frameworks_add_to_uses_outlasts_the_memo_but_not_an_edit(project, monkeypatch):
    searches, links_to = [], links.links_to
    monkeypatch.setattr(links, "links_to", lambda *given: searches.append(1) or links_to(*given))
    monkeypatch.setattr(analysis, "_HEAVIEST_MEMO", -1)
    page = "shop/templates/shop/book_detail.html"
    assert project.write(SHOP).uses("Book.label") == [f"{page}:1"]
    assert searches
    searches.clear()
    assert project.uses("Book.label") == [f"{page}:1"]
    assert not searches
    project.write({page: "<p>\n{{ book.label }}", "rows.yml": "column: label\n"})
    assert project.uses("Book.label") == [f"{page}:2"]
    assert project.answer("references", target="Book.label").possible_total == 1


def test_a_framework_that_becomes_our_own_stops_extending_the_resolver(project):
    def is_generated():
        return bool(project.answer("definition", target="shop/models.py:11:20").definitions)

    models = SHOP["shop/models.py"] + "def on(shelf: Shelf):\n    return (shelf).book_set\n"
    project.write({**SHOP, "shop/models.py": models})
    assert is_generated()
    project.write({"django/__init__.py": ""})
    assert not is_generated()
    (project.root / "django/__init__.py").unlink()
    assert is_generated()
