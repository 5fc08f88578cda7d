import time

import pytest

from lodemap_index.frameworks.python.templates.parsing import parse
from tests.support.marks import check_uses, renamed
from tests.support.routes import defined
from tests.support.templates import unmarked

SHOP = {
    "shop/__init__.py": "",
    "shop/settings.py": """\
INSTALLED_APPS = ["shop"]
ROOT_URLCONF = "shop.urls"
TEMPLATES = [{"OPTIONS": {"context_processors": ["shop.views.featured"]}}]
""",
    "shop/models.py": """\
from django.db import models
class Author(models.Model):
    def name(self): ...
class Book(models.Model):
    author = models.ForeignKey(Author, models.CASCADE)
    def label(self): ...
class Film(models.Model):
    def label(self): ...
    def name(self): ...
""",
    "shop/urls.py": """\
from django.urls import path
from . import views
urlpatterns = [path("<int:pk>/", views.Edit.as_view(), name="edit"), path("", views.home)]
""",
    "shop/views.py": """\
from django.shortcuts import render
from django.template import loader
from django.views import View, generic
from .models import Book, Film

def featured(request):
    return {"star": Film.objects.first()}

def home(request):
    context = {"books": Book.objects.all()[:5]}
    context["film"] = Film.objects.get()
    return render(request, "shop/home.html", context)

def mail(name, **values):
    return loader.get_template(name).render(values)

def thank():
    mail("shop/thanks.txt", item=Book.objects.get())

class Shelf(generic.ListView):
    model = Book

class Show(generic.DetailView):
    model = Book
    context_object_name = "it"
    template_name = "shop/show.html"
    def get_context_data(self, **kwargs):
        context = super().get_context_data(**kwargs)
        context.update(other=Film.objects.get())
        return context
    def heading(self): ...

class Either(generic.DetailView):
    template_name = "shop/either.html"
class OfBook(Either):
    model = Book
class OfFilm(Either):
    model = Film

class Edit(View):
    def get(self, request, pk): ...
    def post(self, request, pk): ...
""",
    "shop/templatetags/__init__.py": "",
    "shop/templatetags/extras.py": """\
from django import template
from shop.models import Book
register = template.Library()

@register.filter
def shout(text): ...

@register.simple_tag(name="today")
def now_tag(): ...

@register.inclusion_tag("shop/card.html")
def card():
    return {"shown": Book.objects.get()}
""",
    "shop/templates/base.html": "{{ star.label }}  # Film.label\n",
    "shop/templates/shop/home.html": """\
{% extends "base.html" %}{% load extras %}
{% for book in books reversed %}
{{ book.label|shout }}  # Book.label shout
{% with who=book.author %}{{ who.name }}{% endwith %}  # Author.name
{% include "shop/row.html" with row=book only %}
{% endfor %}
{{ book.label }}  # Book.label? Film.label?
{% if film.label and 1 %}{% today %}{% card %}{% endif %}  # Film.label now_tag card
{# {{ film.label }} #}{% comment %}{% card %}{% endcomment %}
{% unknown as film %}{{ film.name }}  # Author.name?
<a href="{% url 'edit' 1 %}">  # Edit.get
<form method="post" action="{% url 'edit' pk=1 %}">  # Edit.post
""",
    "shop/templates/shop/row.html": "{{ row.label }}  # Book.label\n",
    "shop/templates/shop/card.html": "{{ shown.label }}  # Book.label\n",
    "shop/templates/shop/thanks.txt": "{{ item.label }}  # Book.label\n",
    "shop/templates/shop/either.html": "{{ object.label }}  # Book.label? Film.label?\n",
    "shop/templates/shop/book_list.html": """\
{% for b in object_list %}{{ b.label }}{% endfor %}  # Book.label
{% for b in book_list %}{{ b.author.name }}{% endfor %}  # Author.name
""",
    "shop/templates/shop/show.html": """\
{{ it.label }}  # Book.label
{{ other.label }}  # Film.label
{{ view.heading }}  # Show.heading
""",
    "shop/tests.py": """\
from django.test import TestCase
class Pages(TestCase):
    def test_home(self):
        self.assertTemplateUsed(self.client.get("/"), "shop/home.html")
""",
}


@pytest.fixture
def shop(project):
    return project.write(unmarked(SHOP))


def test_names_are_typed_by_what_renders_the_template(shop):
    for target in ("Book.label", "Film.label", "Author.name", "Show.heading"):
        check_uses(shop, SHOP, target)


def test_filters_and_tags_lead_to_their_functions(shop):
    home = "shop/templates/shop/home.html"
    assert shop.uses("shout") == [f"{home}:3"]
    assert shop.uses("now_tag") == shop.uses("extras.card") == [f"{home}:8"]
    assert renamed(shop, "shout", "yell")[1] == ["{{ book.label|yell }}", "def yell(text): ..."]
    assert renamed(shop, "now_tag", "clock")[1] == ["def clock(): ..."]


def test_a_url_tag_has_the_method_of_its_link_or_form(shop):
    home = "shop/templates/shop/home.html"
    assert shop.uses("Edit.get") == [f"{home}:11"]
    assert shop.uses("Edit.post") == [f"{home}:12"]


def test_a_template_is_used_by_what_renders_or_includes_it(shop):
    folder = "shop/templates/shop"
    assert shop.uses(f"{folder}/book_list.html") == ["shop/views.py:20"]
    assert shop.uses(f"{folder}/thanks.txt") == ["shop/views.py:18"]
    assert shop.uses("shop/templates/base.html") == [f"{folder}/home.html:1"]
    assert defined(shop, "shop/views.py:12:32") == [f"{folder}/home.html:1"]
    assert "test_home" in shop.ask("impact", targets=[f"{folder}/row.html"])


def test_a_rename_changes_only_what_is_certain(shop):
    said, lines = renamed(shop, "Film.label", "caption")
    assert lines == [
        "def caption(self): ...",
        "{{ star.caption }}",
        "{% if film.caption and 1 %}{% today %}{% card %}{% endif %}",
        "{{ other.caption }}",
    ]
    assert "either.html" in said


@pytest.mark.parametrize("is_jinja", [False, True])
@pytest.mark.parametrize(
    "piece",
    ["{{", "{% if %}", "{% set a = a.b %}{% with a=a.b %}", '{{ "', "{{ url_for( }}", "{%%}"],
)
def test_a_broken_template_is_read_in_linear_time(piece, is_jinja):
    started = time.process_time()
    page = parse(f"{{{{ first.name }}}}\n{piece * 20_000}\n}}}}".encode(), is_jinja)
    assert [step.name for step in page.chains[0].steps] == ["first", "name"]
    assert time.process_time() - started < 5


def test_renaming_a_model_tells_of_the_names_that_views_make_of_it(shop):
    assert "book, book_list, shop/book_list.html; a table" in renamed(shop, "Book", "Novel")[0]


def test_a_keyword_is_renamed_with_its_tag_s_parameter(project):
    tags = """\
from django import template
register = template.Library()
@register.simple_tag
def badge(tone): ...
"""
    page = "{% load look %}{% badge tone=tone %}{% other tone=1 %}"
    project.write({"shop/templatetags/look.py": tags, "shop/templates/a.html": page})
    _, changed = renamed(project, "shop/templatetags/look.py:4:11", "hue")
    assert changed == [page.replace("badge tone", "badge hue"), "def badge(hue): ..."]
