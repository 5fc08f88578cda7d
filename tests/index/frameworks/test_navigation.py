"""Paths, searches and targets that pass through what a framework provides."""

import pytest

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
