import pytest

from lodemap_index.frameworks.python.django_routes.regexes import from_regex
from tests.support.marks import renamed
from tests.support.routes import defined, possible, routes

SETTINGS = {
    "site_/__init__.py": "",
    "site_/settings.py": 'ROOT_URLCONF = "site_.urls"\nMIDDLEWARE = ["site_.stamp.Stamp"]\n',
    "site_/stamp.py": "class Stamp:\n    def __call__(self, request):\n        return 1\n",
    "shop/__init__.py": "",
    "shop/models.py": "from django.db import models\nclass Book(models.Model): ...\n",
}
SHOP = SETTINGS | {
    "site_/urls.py": """\
from django.urls import include, path
urlpatterns = [path("shop/", include("shop.urls")), path("auth/", include("allauth.urls"))]
""",
    "shop/urls.py": """\
from django.contrib.auth.decorators import login_required
from django.urls import path, re_path
from . import views

app_name = "shop"
urlpatterns = [
    path("<int:number>/", views.show, name="show"),
    path("new/", login_required(views.Add.as_view()), name="add"),
]
urlpatterns += [re_path(r"^buy/(?P<code>\\w+)/$", views.logged(views.buy), name="buy")]
if views.show:
    urlpatterns.append(path("all/", views.Every.as_view()))
""",
    "shop/views.py": """\
from django.views import generic
from django.views.decorators.http import require_POST

def show(request, number):
    return number

@require_POST
def buy(request, code): ...

class Add(generic.CreateView):
    def post(self, request): ...

class Every(generic.ListView): ...

def logged(view):
    def inner(request): return view(request)
    return inner
""",
    "shop/decoy.py": 'from other import path\nurlpatterns = [path("no/", print)]\n',
    "shop/tests.py": """\
from django.test import TestCase
from django.urls import reverse

class Pages(TestCase):
    def test_show(self):
        self.client.get(reverse("shop:show", args=[1]))
    def test_add(self):
        self.client.post("/shop/new/")
""",
}


@pytest.fixture
def shop(project):
    return project.write(SHOP)


def with_urls(project, urls, /, **modules):
    head = "from django.urls import include, path, re_path\ndef v(request): ...\n"
    files = {f"shop/{name}.py": head + text for name, text in modules.items()}
    return routes(project.write(SETTINGS | files | {"site_/urls.py": head + urls}))


def test_views_have_the_methods_that_they_take(shop):
    assert routes(shop) == {
        "ANY /shop/{number}/": "show",
        "GET /shop/new/": "Add",
        "POST /shop/new/": "Add.post",
        "POST /shop/buy/{code}/": "buy",
        "GET /shop/all/": "Every",
    }
    assert defined(shop, "GET /shop/7/") == ["shop/views.py:4"]


def test_a_url_or_a_name_is_a_use_of_the_view(shop):
    assert shop.uses("show") == ["shop/tests.py:6", "shop/urls.py:7", "shop/urls.py:11"]
    assert shop.uses("Add.post") == ["shop/tests.py:8"]


def test_renaming_a_parameter_changes_the_path(shop):
    shop.answer("edit", edits=[{"target": "shop/views.py:4:19", "rename": "n"}])
    assert "ANY /shop/{n}/" in routes(shop)


def test_each_form_of_include(project):
    urls = """\
from django.conf.urls.i18n import i18n_patterns
from shop import one, two
inner = [path("i", v)]
urlpatterns = [
    path("a/", include(inner)),
    path("b/", include((inner, "b"), namespace="c")),
    path("c/", include([path("d/", include(one)), *two.urlpatterns])),
    path("e/", (inner, "e", "e")),
] + i18n_patterns(path("f", v), *inner)
"""
    found = with_urls(
        project, urls, one='urlpatterns = [path("1", v)]', two='urlpatterns = [path("2", v)]'
    )
    paths = "/a/i /b/i /c/d/1 /c/2 /e/i /{language}/f /{language}/i"
    assert set(found) == {f"ANY {path}" for path in paths.split()}


def test_patterns_that_are_computed(project):
    urls = """\
from shop.base import urlpatterns
def pair(name, view):
    return [path(f"{name}/", view), path(name + "/<path:rest>", view)]
def w(request): ...
urlpatterns += pair("x", v) + pair("y", w)
for name, view in [("p", v), ("q", w)]:
    urlpatterns.append(path(name, view))
urlpatterns.extend(path(name, v) for name in ["g"])
groups = [urlpatterns]
groups.append([path("r", v)])
urlpatterns = [path("top/", include(reduce(add, groups)))]
"""
    assert with_urls(project, urls, base='urlpatterns = [path("base", v)]') == {
        "ANY /top/base": "v",
        "ANY /top/x/": "v",
        "ANY /top/x/{rest...}": "v",
        "ANY /top/y/": "w",
        "ANY /top/y/{rest...}": "w",
        "ANY /top/p": "v",
        "ANY /top/q": "w",
        "ANY /top/g": "v",
        "ANY /top/r": "v",
    }


def test_what_nothing_includes_has_an_unknown_prefix(project):
    found = with_urls(
        project,
        'urlpatterns = [path("loop/", include("site_.urls"))]',
        urls='urlpatterns = [path("a", v)]',
    )
    assert list(found) == ["ANY …/a"]


def test_an_admin_class_adds_to_its_models_path(project):
    admin = """\
from django.contrib import admin
from .models import Book
@admin.register(Book)
class BookAdmin(admin.ModelAdmin):
    def get_urls(self):
        own = [path("load/", self.admin_site.admin_view(self.load))]
        return own + super().get_urls()
    def load(self, request): ...
"""
    urls = 'from django.contrib import admin\nurlpatterns = [path("admin/", admin.site.urls)]'
    assert with_urls(project, urls, admin=admin) == {"ANY /admin/shop/book/load/": "BookAdmin.load"}


@pytest.mark.parametrize(
    ("regex", "paths"),
    [
        (r"^a/(?P<n>\d+)/?$", ["a/{n:int}/"]),
        (r"^a(?:/(?P<page>[^/]+))?\.json\Z", ["a/{page}.json", "a.json"]),
        (r"^(?:new|old)/(?P<rest>.*)", ["new/{rest...}", "old/{rest...}"]),
        (r"^a/(?P<b>x)?/?$", ["a/{b}/", "a/"]),
        (r"^(?!api/).*$", ["{...}"]),
        (r"^(?P<day>(\d{2})-(x|y))/[0-9]+", ["{day}/{}"]),
        ("(" * 400 + "[", ["{}"]),
    ],
)
def test_a_regex_is_read_as_paths(regex, paths):
    assert from_regex(regex) == paths


API = SETTINGS | {
    "site_/urls.py": """\
from django.urls import include, path
from rest_framework import routers
from rest_framework_nested.routers import NestedSimpleRouter
from shop import api

router = routers.SimpleRouter(trailing_slash=False)
router.register("books", api.Books)
below = NestedSimpleRouter(router, "books", lookup="book")
below.register("notes", api.Notes, basename="note")
urlpatterns = [
    path("api/", include(router.urls + below.urls)),
    path("ping", api.ping),
    path("first", api.First.as_view()),
    path("some", api.Notes.as_view({"post": "list"})),
]
""",
    "shop/api.py": """\
from rest_framework import generics, mixins, viewsets
from rest_framework.decorators import action, api_view
from .models import Book

class Books(viewsets.ReadOnlyModelViewSet):
    queryset = Book.objects.filter().order_by("id")
    lookup_field = "slug"
    def list(self, request): ...
    @action(detail=True, methods=["post"])
    def lend_out(self, request, slug): ...
    @lend_out.mapping.delete
    def take_back(self, request, slug): ...

class Notes(mixins.ListModelMixin, viewsets.GenericViewSet): ...

class First(generics.RetrieveDestroyAPIView):
    def destroy(self, request): ...

@api_view(["GET", "PUT"])
def ping(request): ...
""",
    "shop/test_api.py": """\
from rest_framework.reverse import reverse
def test_lend(client):
    client.post(reverse("book-lend-out", args=["a"]))
""",
}


def test_the_rest_frameworks_routers_and_views(project):
    assert routes(project.write(API)) == {
        "GET /api/books": "Books.list",
        "GET /api/books/{slug}": "Books",
        "POST /api/books/{slug}/lend_out": "Books.lend_out",
        "DELETE /api/books/{slug}/lend_out": "Books.take_back",
        "GET /api/books/{book_slug}/notes": "Notes",
        "GET /ping": "ping",
        "PUT /ping": "ping",
        "GET /first": "First",
        "DELETE /first": "First.destroy",
        "POST /some": "Notes",
    }
    assert "shop/test_api.py:3" in project.uses("Books.lend_out")
    assert project.uses("Books.take_back") == []


def test_renaming_an_action_changes_its_routes_name_and_warns_of_its_path(project):
    said = project.write(API).ask("edit", edits=[{"target": "Books.lend_out", "rename": "hand_on"}])
    assert 'reverse("book-hand-on"' in (project.root / "shop/test_api.py").read_text()
    assert "url_path" in said


def test_a_parameter_that_a_class_may_also_read_is_only_listed(project):
    urls = """\
from django.views.generic import DetailView
class Show(DetailView):
    def get(self, request, pk): ...
def page(request, number): ...
urlpatterns = [path("<pk>", Show.as_view()), path("number", page, {"number": 1})]
"""
    with_urls(project, urls)
    assert possible(project, "site_/urls.py:5:28") == ["site_/urls.py:7"]
    assert renamed(project, "site_/urls.py:5:28", "key")[1] == ["def get(self, request, key): ..."]
    assert renamed(project, "site_/urls.py:6:19", "n")[1][-1].endswith(
        '("number", page, {"n": 1})]'
    )


def test_middleware_and_permissions_lead_to_the_tests_that_send_requests(project):
    guard = "class Own:\n    def has_permission(self, request, view): ...\nclass Books("
    api = API["shop/api.py"].replace("class Books(", guard)
    api = api.replace(
        "    lookup_field", "    permission_classes = [Own | other]\n    lookup_field"
    )
    project.write(API | {"shop/api.py": api})
    for target in ("Stamp.__call__", "Own.has_permission"):
        said = project.ask("impact", targets=[target])
        assert f"{target} through " in said
        assert "shop/test_api.py::test_lend" in said
