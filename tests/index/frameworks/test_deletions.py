"""What a framework is certain of must count for no less than a possible use does."""

import pytest

SHOP = {
    "manage.py": "import os\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'shop.settings')\n",
    "shop/__init__.py": "",
    "shop/settings.py": "ROOT_URLCONF = 'shop.urls'\nMIDDLEWARE = ['shop.audit.Audit']\n",
    "shop/audit.py": "class Audit:\n    def process_view(self, request): ...\n",
    "shop/urls.py": """\
from django.shortcuts import render
from django.urls import path
class Till:
    rate = 1
    def total(self): ...
def home(request):
    return render(request, "home.html", {"till": Till()})
urlpatterns = [path("", home, name="start")]
""",
    "shop/templates/home.html": "{{ till.total }}\n<a href=\"{% url 'start' %}\">a</a>\n",
}


@pytest.mark.parametrize(
    ("target", "place"),
    [("Till.total", "home.html:1"), ("Audit", "settings.py:2"), ("home", "home.html:2")],
)
def test_a_deletion_names_what_a_framework_no_longer_finds(project, target, place):
    project.write(SHOP)
    said = project.ask("edit", edits=[{"target": target, "place": "delete"}], preview=True)
    assert [line for line in said.split("\n") if place in line and "no longer resolves" in line]


def test_a_class_that_the_settings_name_may_have_its_methods_called(project):
    said = project.write(SHOP).ask("references", target="Audit.process_view")
    assert "whatever loads Audit at shop/settings.py:2" in said
