"""Views, factories and permissions that go with a model."""

import pytest

from tests.support.marks import check_uses, renamed
from tests.support.routes import possible
from tests.support.templates import unmarked

PETS = {
    "pets/models.py": """\
from django.db import models
class Cat(models.Model):
    label = models.CharField()
class SheepDog(models.Model):
    label = models.CharField()
    friend = models.ForeignKey(Cat, models.CASCADE)
    def part(self):
        self.friend_id = None
def lonely(dog: SheepDog):
    return dog.friend_id
""",
    "pets/views.py": """\
from django.views.generic import ListView
from .models import Cat, SheepDog
class Cats(ListView):
    model = Cat
    template_name = "list.html"
    def get_queryset(self):
        return self.model.objects.filter(label="")  # Cat.label SheepDog.label
class Dogs(Cats):
    model = SheepDog
    permission_required = ["pets.view_sheepdog"]
    def strays(self):
        return self.get_ordering("pets.view_cat"), self.view_sheepdog
class OnlyCats(ListView):
    model = Cat
    def named(self):
        return self.get_queryset().filter(label="")  # Cat.label
""",
    "pets/factories.py": """\
import factory
from .models import SheepDog
class DogFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = SheepDog
    @factory.post_generation
    def named(self, create, extracted):
        self.label = ""  # SheepDog.label
""",
    "pets/templates/list.html": """\
{% for each in object_list %}{{ each.label }}{% endfor %}  # Cat.label? SheepDog.label?
{% if perms.pets.add_sheepdog %}{% endif %}
{% url "admin:pets_sheepdog_changelist" %}
{% url "admin:pets_cat_changelist" %}
""",
}


@pytest.fixture
def pets(project):
    return project.write(unmarked(PETS))


def test_a_view_s_code_also_serves_the_models_of_views_below_it(pets):
    check_uses(pets, PETS, "SheepDog.label")
    assert "pets/views.py:16" in pets.uses("Cat.label")


def test_a_factory_s_hook_is_given_the_row(pets):
    _, changed = renamed(pets, "SheepDog.label", "tag")
    assert changed == ['self.tag = ""', "tag = models.CharField()"]


def test_permissions_and_the_admin_s_urls_are_named_after_a_model(pets):
    expected = {"pets/views.py:10", "pets/templates/list.html:2", "pets/templates/list.html:3"}
    assert set(possible(pets, "SheepDog")) == expected
    answer, _ = renamed(pets, "SheepDog", "Hound")
    assert all(place in answer for place in expected)
