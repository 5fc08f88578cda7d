import pytest

from tests.support.marks import check_uses, renamed
from tests.support.routes import defined

SITE = {
    "conf/__init__.py": "",
    "conf/base.py": """\
class Till:
    def ring(self): ...
INSTALLED_APPS = []
TILL = Till()
OPEN = True
""",
    "conf/night.py": "from .base import *\nOPEN = False\nprint(OPEN)\n",
    "shop/__init__.py": "",
    "shop/settings.py": "OPEN = 1\nTILL = 2\n",
    "shop/views.py": """\
from django.conf import settings
from django.test import override_settings
from . import settings as own

@override_settings(OPEN=False)  # OPEN
def home():
    settings.TILL.ring()  # Till.ring
    getattr(own, "TILL"), own.OPEN
    return settings.OPEN  # OPEN
getattr(settings, "OPEN", None)  # OPEN

def test_home(settings):
    settings.OPEN = False  # OPEN
""",
}


@pytest.fixture
def site(project):
    return project.write(SITE)


def test_a_setting_is_that_of_each_settings_module_and_has_its_type(site):
    assert defined(site, "shop/views.py:9:22") == ["conf/base.py:5", "conf/night.py:2"]
    check_uses(site, SITE, "conf/base.py#OPEN", "OPEN")
    check_uses(site, SITE, "Till.ring")


def test_a_rename_changes_it_for_every_environment(site):
    _, changed = renamed(site, "conf/night.py#OPEN", "AWAKE")
    assert changed == [
        "AWAKE = True",
        "AWAKE = False",
        "print(AWAKE)",
        "@override_settings(AWAKE=False)",
        "return settings.AWAKE",
        'getattr(settings, "AWAKE", None)',
        "settings.AWAKE = False",
    ]
