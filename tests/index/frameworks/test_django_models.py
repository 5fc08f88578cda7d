import pytest

from tests.support.marks import check_uses, renamed
from tests.support.routes import defined

SHOP = {
    "site_/__init__.py": "",
    "site_/settings.py": 'INSTALLED_APPS = ["shop"]\nAUTH_USER_MODEL = "people.Reader"  # Reader\n',
    "people/__init__.py": "",
    "people/models.py": """\
from django.contrib.auth.models import AbstractUser
from django.db import models

class Reader(AbstractUser):
    nick = models.CharField()
    USERNAME_FIELD = "nick"  # Reader.nick

class Author(models.Model):
    name = models.CharField()
    mentor = models.ForeignKey("self", models.CASCADE, related_name="pupils")
""",
    "shop/__init__.py": "",
    "shop/managers.py": """\
from django.db import models

class BookQuerySet(models.QuerySet):
    def cheap(self):
        return self.filter(price__lt=5)  # Book.price

class BookManager(models.Manager.from_queryset(BookQuerySet)):
    def titled(self):
        return super().get_queryset().exclude(title="")  # Book.title

class Alive(models.QuerySet):
    def alive(self, really):
        return self.all() if really else self
""",
    "shop/models.py": """\
from django.conf import settings
from django.db import models
from .managers import Alive, BookManager

class Book(models.Model):
    title = models.CharField()
    price = models.IntegerField()
    state = models.CharField(choices=[])
    author = models.ForeignKey("people.Author", models.CASCADE)
    fans = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="liked")
    objects = BookManager()

    class Meta:
        ordering = ["-title", "author__name"]  # Book.title Author.name Book.author
        constraints = [models.CheckConstraint(check=models.Q(price__gt=0))]  # Book.price

    @classmethod
    def newest(cls):
        return cls.objects.latest("price").title  # Book.title Book.price

class Film(models.Model):
    title = models.CharField()
    name = models.CharField()
    startswith = models.CharField()
    objects = Alive.as_manager()

class Cover(models.Model):
    book = models.OneToOneField("Book", models.CASCADE)
    title = models.CharField()
    rows = Alive.as_manager()
""",
    "shop/views.py": """\
from django.contrib.auth import get_user_model
from django.db.models import Count, F, OuterRef, Q, QuerySet, Value
from django.shortcuts import get_object_or_404
from django.views.generic import DetailView
from people.models import Author
from .models import Book, Cover, Film

def rows(request, given: QuerySet[Book], anything: QuerySet):
    Book.objects.get(pk=1).title  # Book.title
    Book.objects.titled().cheap().first().title  # Book.title BookQuerySet.cheap
    book, made = Book.objects.get_or_create(title="", defaults={"price": 1})  # Book.title Book.price
    for each in given.order_by("?")[:3]:
        each.title  # Book.title
    get_object_or_404(Book, title__in=[]).author.name  # Book.title Book.author Author.name
    Film.objects.alive(True).get().title  # Film.title
    Cover.rows.alive(True).get().book.title  # Book.title
    Book(title="", author_id=1)  # Book.title Book.author
    book.get_state_display()  # Book.state
    book.cover.title
    book.save(update_fields=["price"])  # Book.price
    request.user.nick  # Reader.nick
    get_user_model().objects.get().liked.cheap()  # Book.fans BookQuerySet.cheap
    book.fans.first().nick  # Reader.nick Book.fans
    book.author.pupils.get().book_set.get().title  # Book.title Book.author
    anything.filter(price=1)  # Book.price?

def lookups(word):
    Book.objects.filter(author__name__startswith=word)  # Book.author Author.name
    Author.objects.filter(book__title=word).values("name")  # Book.title Author.name
    Film.objects.filter(title__startswith=word, startswith="")  # Film.title Film.startswith
    wanted = Q(title=word)  # Book.title
    if wanted:
        wanted |= ~Q(fans__nick=word)  # Book.fans Reader.nick
    Book.objects.filter(wanted).update(state=F("title"))  # Book.title Book.state
    Author.objects.annotate(n=Count("book", filter=Q(name=Value(""))))  # Author.name
    Author.objects.prefetch_related("book_set__fans")  # Book.fans
    Film.objects.annotate(n=Author.objects.filter(pk=OuterRef("title")).values("pk"))  # Film.title
    return Q(price=1)  # Book.price?

class Show(DetailView):
    model = Book
    def get_queryset(self):
        return super().get_queryset().select_related("author")  # Book.author
    def heading(self):
        return self.object.title  # Book.title
""",
    "shop/admin.py": """\
from django import forms
from django.contrib import admin
from rest_framework import serializers
from .models import Book, Film

@admin.register(Book)
class BookAdmin(admin.ModelAdmin):
    list_display = ("title", "shout")  # Book.title BookAdmin.shout
    search_fields = ["^author__name"]  # Book.author Author.name
    def shout(self, obj):
        return obj.title  # Book.title

class FilmAdmin(admin.ModelAdmin):
    fieldsets = [("", {"fields": [("title",)]})]  # Film.title
admin.site.register(Film, FilmAdmin)

class BookForm(forms.ModelForm):
    class Meta:
        model = Book
        fields = ["state"]  # Book.state
    def clean_state(self): ...  # Book.state

class BookSerializer(serializers.ModelSerializer):
    by = serializers.CharField(source="author.name")  # Book.author Author.name
    price = serializers.IntegerField()  # Book.price
    class Meta:
        model = Book
        fields = ["title", "price"]  # Book.title Book.price?
""",
    "shop/factories.py": """\
import factory
class FilmFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = "shop.Film"
    title = "Up"  # Film.title
FilmFactory(startswith="").title  # Film.startswith Film.title
""",
    "shop/migrations/__init__.py": "",
    "shop/migrations/0001_initial.py": """\
from django.db import migrations, models
from shop.models import Book
def fill(apps, editor):
    apps.get_model("shop", "Book").objects.filter(state="")  # Book.state?
    Book.objects.filter(state="")  # Book.state?
""",
}

DJANGO = {
    ".venv/pyvenv.cfg": "version = 3.12.0\n",
    **{
        f".venv/lib/python3.12/site-packages/django/{path}": text
        for path, text in {
            "__init__.py": "",
            "db/__init__.py": "",
            "db/models/__init__.py": "from .base import *\nfrom .query import *\n",
            "db/models/base.py": """\
class Model:
    def __init__(self, *args, **kwargs): ...
class CharField: ...
class IntegerField: ...
class ForeignKey: ...
class OneToOneField: ...
class ManyToManyField: ...
""",
            "db/models/query.py": """\
class QuerySet:
    def filter(self, *args, **kwargs): ...
class Manager:
    @classmethod
    def from_queryset(cls, made): ...
""",
        }.items()
    },
}


@pytest.fixture
def shop(project):
    return project.write(SHOP)


@pytest.mark.parametrize("installed", [{}, DJANGO], ids=["missing", "installed"])
def test_fields_are_found_through_managers_relations_and_lookups(shop, installed):
    shop.write(installed)
    for target in (
        *("Book.title", "Book.price", "Book.state", "Book.author", "Book.fans", "Author.name"),
        *("Film.title", "Film.startswith", "Reader.nick", "BookQuerySet.cheap", "BookAdmin.shout"),
    ):
        check_uses(shop, SHOP, target)


def test_a_querysets_method_is_still_the_librarys(shop):
    (place,) = defined(shop.write(DJANGO), "shop/views.py:28:18")
    assert place.endswith("django/db/models/query.py:2")


def test_a_step_of_a_lookup_and_a_label_have_definitions(shop):
    assert defined(shop, "shop/views.py:28:34") == ["people/models.py:9"]
    assert defined(shop, "shop/models.py:9:42") == ["people/models.py:8"]
    check_uses(shop, SHOP, "Reader")


def test_renaming_a_field_changes_what_is_made_of_it_and_no_migration(shop):
    answer, changed = renamed(shop, "Book.state", "phase")
    assert changed == [
        'fields = ["phase"]',
        "phase = models.CharField(choices=[])",
        "book.get_phase_display()",
        'Book.objects.filter(wanted).update(phase=F("title"))',
    ]
    assert "shop/admin.py:21" in answer  # The form would no longer call `clean_state`.
    assert "0001_initial.py" in answer


def test_renaming_a_relation_changes_its_key_and_warns_of_the_column(shop):
    answer, changed = renamed(shop, "Book.author", "writer")
    assert 'Book(title="", writer_id=1)' in changed
    assert "Book.objects.filter(writer__name__startswith=word)" in changed
    assert "add a migration" in answer


def test_renaming_a_model_changes_its_labels_and_reverse_names(shop):
    _, changed = renamed(shop, "Book", "Novel")
    assert {
        'book = models.OneToOneField("Novel", models.CASCADE)',
        "book.author.pupils.get().novel_set.get().title",
        'Author.objects.filter(novel__title=word).values("name")',
        'Author.objects.annotate(n=Count("novel", filter=Q(name=Value(""))))',
        'Author.objects.prefetch_related("novel_set__fans")',
    } <= set(changed)
    assert not any("get_model" in line for line in changed)


def test_djangos_own_user_has_our_relations(project):
    files = {
        "club/models.py": """\
from django.contrib.auth.models import User
from django.db import models
class Card(models.Model):
    holder = models.OneToOneField(User, models.CASCADE)
    username = models.CharField()
def show(request):
    request.user.card.username  # Card.username
    User.objects.get(card__username="", username="").username  # Card.username
    Card.objects.filter(holder__username="")
"""
    }
    check_uses(project.write(files), files, "Card.username")


def test_a_new_relation_is_noticed(shop):
    shop.write({"use.py": "from people.models import Author\nAuthor().prizes.get().year\n"})
    assert defined(shop, "use.py:2:23") == []
    prize = """\
from django.db import models
class Prize(models.Model):
    to = models.ForeignKey("people.Author", models.CASCADE, related_name="prizes")
    year = models.IntegerField()
"""
    shop.write({"shop/__init__.py": prize})
    assert shop.uses("Prize.year") == ["use.py:2"]


def test_generated_names_are_renamed_in_templates_too(shop):
    page = """\
from django.shortcuts import render
from people.models import Author
def page(request):
    return render(request, "page.html", {"by": Author.objects.get()})
"""
    template = "{% for each in by.book_set.all %}\n{{ each.get_state_display }}\n{% endfor %}\n"
    shop.write({"shop/page.py": page, "shop/templates/page.html": template})
    assert "{{ each.get_phase_display }}" in renamed(shop, "Book.state", "phase")[1]
    assert "{% for each in by.novel_set.all %}" in renamed(shop, "Book", "Novel")[1]
