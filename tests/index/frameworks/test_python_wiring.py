import pytest

from tests.support.marks import check_uses, renamed

SITE = {
    "pyproject.toml": """\
[project.scripts]
shop = "shop.main:serve"  # entry
[tool.other]
hook = "shop.main:serve"  # entry?
""",
    "setup.cfg": "[options.entry_points]\nconsole_scripts =\n    shop = shop.main:serve  # entry\n",
    "setup.py": 'setup(entry_points={"console_scripts": ["shop=shop.main:serve"]})  # entry\n',
    "shop/__init__.py": "",
    "shop/settings.py": """\
MIDDLEWARE = ["shop.main.Stamp", "other.main.Stamp"]  # Stamp Stamp?
CELERY_BEAT_SCHEDULE = {
    "a": {"task": "shop.tasks.bill"},  # bill
    "b": {"task": "shop.tasks.mail"},  # notify
}
""",
    "shop/main.py": """\
import uvicorn
from .tasks import bill  # bill
application = object()
class Stamp:
    def press(self): ...
def serve():
    uvicorn.run("shop.main:application")  # application
    bill.delay(amount=1)  # bill
""",
    "shop/tasks.py": """\
from celery import Celery, shared_task
queue = Celery()
@shared_task
def bill(amount): ...
@queue.task(name="shop.tasks.mail")
def notify():
    queue.send_task("shop.tasks.bill")  # bill
""",
    "tests/test_main.py": """\
from unittest import mock
from shop import main
HOME = "shop.main"
@mock.patch("shop.main.bill")  # bill
def test_it(_, monkeypatch):
    mock.patch(f"{HOME}.Stamp.press")  # Stamp press
    mock.patch.object(main.Stamp, "press")  # Stamp press
    monkeypatch.setattr("shop.main.serve", None)  # entry
""",
}

SIGNALS = {
    "shop/models.py": """\
from django.db import models
from django.db.models.signals import post_save
from django.dispatch import Signal, receiver
lost = Signal()
paid = Signal()
class Book(models.Model):
    title = models.CharField()
class Film(models.Model):
    title = models.CharField()

@receiver(paid)
def thank(sender): ...
@receiver(post_save, sender=Book)
def index(sender, instance):
    instance.title  # Book.title
def count(sender): ...
paid.connect(count, sender=Film)  # count

def pay(socket):
    paid.send(sender=Book)  # thank
    socket.send()
def stock():
    Book.objects.create()  # index
    Film().save()
    paid.send_robust(Film)  # thank count
"""
}


@pytest.fixture
def site(project):
    return project.write(SITE)


def test_dotted_paths_and_task_names_are_uses(site):
    check_uses(site, SITE, "serve", "entry")
    for target in "Stamp", "press", "application", "bill", "notify":
        check_uses(site, SITE, target)


def test_a_task_keeps_the_name_that_it_is_given(site):
    assert renamed(site, "notify", "tell")[1] == ["def tell():"]
    answer, changed = renamed(site, "bill", "charge")
    assert '"a": {"task": "shop.tasks.charge"},' in changed
    assert '@mock.patch("shop.main.charge")' in changed
    assert "queued messages" in answer
    assert "charge.delay(total=1)" in renamed(site, "shop/tasks.py:4:13", "total")[1]


def test_a_rename_changes_entry_points(site):
    _, changed = renamed(site, "serve", "start")
    assert {'shop = "shop.main:start"', "shop = shop.main:start"} <= set(changed)


def test_what_sends_a_signal_calls_its_receivers(project):
    project.write(SIGNALS)
    for target in "thank", "index", "count", "Book.title":
        check_uses(project, SIGNALS, target)
    called = project.ask("graph", target="stock", relation="callees")
    assert "index" in called
    assert "thank" in called
    assert renamed(project, "thank", "greet")[1] == ["def greet(sender): ..."]
