"""`manage.py test`, with the real Django."""

import shutil
import sqlite3
from pathlib import Path

import pytest

from lodemap_server.api.check import CHECK, CheckRequest
from lodemap_verify.events import Collected, Ended, Started
from lodemap_verify.projects import Project
from lodemap_verify.runners.django_options import own_options
from lodemap_verify.runners.python_choice import chosen as runner_chosen
from tests.support.processes import require
from tests.support.sample_projects import chosen, counts, failing, replace

pytestmark = pytest.mark.timeout(600)

MANAGE = """\
    import os, sys
    if __name__ == "__main__":
        assert "django" not in sys.modules
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "conf.settings")
        from django.core.management import execute_from_command_line
        execute_from_command_line(sys.argv)
    """
SITE = {
    "my site/manage.py": MANAGE,
    "my site/conf/__init__.py": "",
    "my site/conf/settings.py": """\
        import sys
        assert sys.argv[1] == "test"
        SECRET_KEY = "x"
        INSTALLED_APPS = ["shop"]
        DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "TEST": {"NAME": "left.db"}}}
        TEST_RUNNER = "conf.runner.Runner"
        """,
    "my site/conf/runner.py": """\
        from django.conf import settings
        from django.test.runner import DiscoverRunner
        class Runner(DiscoverRunner):
            def __init__(self, **options):
                settings.BY_OUR_RUNNER = True
                super().__init__(**{**options, "exclude_tags": ["slow"], "parallel": 2})
        """,
    "my site/shop/__init__.py": "",
    "my site/shop/models.py": """\
        from django.db import models
        class Item(models.Model):
            price = models.IntegerField()
            def doubled(self):
                return self.price * 2
        def stock():
            return Item.objects.create(price=3)
        """,
    "my site/shop/tests.py": """\
        import unittest
        from django.conf import settings
        from django.test import SimpleTestCase, TestCase, tag
        from .models import Item, stock
        class Stocked(TestCase):
            @classmethod
            def setUpTestData(cls):
                cls.item = stock()
            def test_count(self):
                self.assertEqual(Item.objects.count(), 1)
            def test_doubled(self):
                self.assertEqual(self.item.doubled(), 6)
        class Plain(SimpleTestCase):
            def test_runner(self):
                with self.subTest(n=1):
                    self.skipTest("only this part")
                self.assertTrue(settings.BY_OUR_RUNNER)
            @unittest.skip("later")
            def test_later(self): pass
            @tag("slow")
            def test_slow(self): self.fail()
        """,
}
TESTS = "my site/shop/tests.py"


@pytest.fixture
def site(project, monkeypatch):
    require("django-admin")
    environment = Path(shutil.which("django-admin")).resolve().parents[1]
    monkeypatch.setenv("VIRTUAL_ENV", str(environment))
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE", raising=False)
    return project.write(SITE).commit()


def test_the_projects_own_runner_with_a_map_and_live_events(site):
    with sqlite3.connect(site.root / "my site/left.db") as left:
        left.execute("CREATE TABLE shop_item(other)")
    left.close()
    events = []
    answer = site.client.call(CHECK, CheckRequest(coverage=True), listener=events.append)
    assert (*counts(answer), answer.parts[0].tool) == ("passed", 3, 0, 1, "django")
    (collected,) = [event.tests for event in events if isinstance(event, Collected)]
    first = f"{TESTS}::Stocked::test_count"
    assert len(collected) == 4 and collected[0] == first
    told = [(type(event), event.test) for event in events if isinstance(event, Started | Ended)]
    assert told[:2] == [(Started, first), (Ended, first)]
    assert "django and coverage.py" in site.ask("status", view="doctor")

    assert chosen(site, targets="my site/shop/models.py:7") == (
        "line",
        {"test_count", "test_doubled"},
    )
    replace(site, "my site/shop/models.py", "* 2", "* 3")
    assert counts(site.answer("check", affected=True, retries=1)) == ("failed", 0, 1, 0)
    assert failing(site) == {
        f"{TESTS}::Stocked::test_doubled": ("AssertionError: 9 != 6", f"{TESTS}:12")
    }
    assert counts(site.answer("check", tests="Plain")) == ("passed", 1, 0, 1)


def test_failures_outside_a_test_and_failures_to_load(site):
    site.write(
        {
            "my site/shop/tests_more.py": """\
                import os, unittest
                class Parts(unittest.TestCase):
                    def test_parts(self):
                        for n in 1, 2, 3:
                            with self.subTest(n=n):
                                self.assertEqual(n, 1)
                class Unready(unittest.TestCase):
                    @classmethod
                    def setUpClass(cls):
                        os.stat("ready")
                    def test_a(self): pass
                    def test_b(self): pass
                """,
            "my site/conf/settings_test.py": "from .settings import *\n",
            "my site/shop/test_import.py": "import nope\n",
            "my site/shop/test_syntax.py": "def f(:\n",
            "my site/shop/test_skip.py": "import unittest\nraise unittest.SkipTest('no')\n",
            "tools/test_tool.py": "import unittest\nclass T(unittest.TestCase):\n  def test_t(self): pass\n",
        }
    )
    more, answer = "my site/shop/tests_more.py", site.answer("check")
    assert counts(answer) == ("could not load", 3, 4, 2)
    settings, undiscovered = answer.parts[0].notes
    assert settings.endswith("set DJANGO_SETTINGS_MODULE=conf.settings_test")
    assert "does not discover 1 test file, such as tools/test_tool.py" in undiscovered
    assert {test: place for test, (_, place) in failing(site).items()} == {
        f"{more}::Parts::test_parts": f"{more}:6",
        f"{more}::Unready": f"{more}:10",
    }
    assert "(n=2)" in site.ask("results", test="test_parts")
    assert {each.test: each.message for each in site.answer("results").not_loaded} == {
        "my site/shop/test_import.py": "ModuleNotFoundError: No module named 'nope'",
        "my site/shop/test_syntax.py": "SyntaxError: invalid syntax",
    }

    site.write({"my site/ready": ""})
    named = ["Unready.test_a", "my site/shop/test_syntax.py", "tools/test_tool.py"]
    assert counts(site.answer("check", tests=named)) == ("could not load", 2, 1, 0)
    assert list(failing(site)) == [f"{more}::Parts::test_parts"]

    replace(site, "my site/conf/settings.py", '"shop"', '"gone"')
    text = site.ask("check")
    assert text.startswith("could not load") and "No module named 'gone'" in text
    assert list(failing(site)) == [f"{more}::Parts::test_parts"]


def test_a_migration_that_fails_is_named(site):
    migration = """\
        from django.db import migrations
        def fill(apps, editor):
            editor.execute("SELECT nothing FROM nowhere")
        class Migration(migrations.Migration):
            operations = [migrations.RunPython(fill)]
        """
    folder = "my site/shop/migrations"
    site.write({f"{folder}/__init__.py": "", f"{folder}/0001_fill.py": migration})
    text = site.ask("check")
    assert text.startswith("could not load")
    assert f"the project's last frame is {folder}/0001_fill.py:3" in text


def test_tests_beside_the_folder_of_manage_py(site):
    (site.root / "my site").rename(site.root / "src")
    (site.root / "src/shop/tests.py").unlink()
    tests = SITE[TESTS].replace("from .models", "from shop.models")
    site.write({"tests/__init__.py": "", "tests/test_shop.py": tests})
    assert counts(site.answer("check")) == ("passed", 3, 0, 1)


def test_the_options_of_the_projects_makefile(site, monkeypatch):
    replace(site, "my site/conf/settings.py", 'TEST_RUNNER = "conf.runner.Runner"', "")
    make = "test:\n\tcd 'my site' && ./manage.py test --settings conf.mine --exclude-tag=slow\n"
    mine = "from .settings import *\nBY_OUR_RUNNER = True\n"
    site.write({"Makefile": make, "my site/conf/mine.py": mine})
    answer = site.answer("check")
    assert counts(answer) == ("passed", 3, 0, 1)
    assert answer.parts[0].notes == [
        "ran with `--settings=conf.mine --exclude-tag=slow`, as Makefile does"
    ]
    # A test that is named runs, whatever its tags. Django's own labels name tests too.
    assert counts(site.answer("check", tests="shop.tests")) == ("failed", 3, 1, 1)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "conf.settings")
    assert counts(site.answer("check")) == ("failed", 2, 1, 1)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("DJANGO_SETTINGS_MODULE=a.b python manage.py test", ["--settings=a.b"]),
        ("./manage.py test \\\r\n  --exclude-tag 'e2e' --keepdb -v 2", ["--exclude-tag=e2e", "--keepdb"]),
        ('"test": "python manage.py test --settings=a.b",', ["--settings=a.b"]),
        ("manage.py test --settings=a --keepdb\nmanage.py test x --settings=a", ["--settings=a"]),
        ('"a": "manage.py test",\n"b": "manage.py shell --settings=a"', []),
        ('run(["manage.py",\n "test", "--exclude-tag", "a"])\nrun("manage.py test " + name)', ["--exclude-tag=a"]),
        ("manage.py test\nmanage.py test --settings=postgres", []),
        ("manage.py test --settings=conf.$(MODE) --testrunner=../a", []),
        ("manage.py test && manage.py runserver --settings=a", []),
        ("manage.py testserver --settings=a", []),
        ("# manage.py test --settings=a\ndocker exec web ./manage.py test --settings=a", []),
    ],
)  # fmt: skip
def test_which_options_a_task_file_gives(text, options):
    assert own_options("manage.py", lambda path: text * (path == "Makefile")).options == options


CASE = "from django.test import TestCase\nclass TestMixin:\n    pass\n"


@pytest.mark.parametrize(
    ("files", "runner"),
    [
        ({}, "django"),
        ({"pyproject.toml": '[dependency-groups]\ndev = ["pytest-django"]'}, "django"),
        ({"pyproject.toml": "[tool.pytest.ini_options]"}, "pytest"),
        ({"setup.cfg": "[tool:pytest]\r\n"}, "pytest"),
        ({"tox.ini": "[pytest]\n"}, "pytest"),
        ({"conftest.py": "import os"}, "pytest"),
        ({"shop/test_b.py": "import pytest"}, "pytest"),
        ({"shop/test_b.py": "def test_b(db): pass", "requirements.txt": "pytest-django"}, "pytest"),
        ({"shop/test_b.py": "def test_data(): return 1"}, "django"),
        ({"manage.py": "from flask_script import Manager", "shop/tests.py": ""}, "unittest"),
        ({"manage.py": "", "src/manage.py": MANAGE}, "django"),
        ({"manage.py": "", "shop/tests.py": "", "test_b.py": "", "demo/manage.py": MANAGE, "demo/tests.py": ""}, "unittest"),
    ],
)  # fmt: skip
def test_which_projects_run_manage_py(files, runner):
    files = {"manage.py": MANAGE, "shop/tests.py": CASE, **files}
    tests = [path for path in files if "test" in path and path.endswith(".py")]
    assert runner_chosen(Project("", "python"), tests, lambda path: files.get(path, "")) == runner
