"""Our values pass through installed libraries, and what those leave open stays possible."""

import pytest

from tests.index.libraries.python_installs import SITE, defined, environment, install, place

HEAD = """\
import asyncio, collections, functools, itertools, os, web
from collections.abc import AsyncGenerator
from pathlib import Path
from typing import TypedDict
from web._client import Column
class Item:
    def go(self): ...
class Decoy:
    def go(self): ...
class Row(TypedDict):
    item: Item
class Table:
    item: Column[Item]
async def make() -> Item: ...
async def stream() -> AsyncGenerator[Item, None]: ...
@functools.cache
def cached(): ...
async def main(items: list[Item], named: dict[str, Item], row: Row, client: web.Client):
"""
OURS = "app.py Item.go"
FLOWS = {
    "client.load(Item, 1).go": OURS,
    "Table().item.go": OURS,
    "Table.item.like": "_client.py Column.like",
    "client.each(lambda each: each.status": "_client.py Response.status",
    "client.get('/', timeout": "_client.py timeout",
    "client.get('/').text().upper": "builtins.pyi str.upper",
    "items[0].go": OURS,
    "items.sort(key=lambda each: each.go": OURS,
    "next(reversed(items)).go": OURS,
    "dict(zip('ab', items))['a'].go": OURS,
    "collections.OrderedDict(named).popitem()[1].go": OURS,
    "next(itertools.chain(items, items)).go": OURS,
    "row['item'].go": OURS,
    "(await asyncio.gather(make(), make()))[1].go": OURS,
    "[each async for each in stream()][0].go": OURS,
    "open('a', 'rb').read().decode": "builtins.pyi bytes.decode",
    "(Path('a') / 'b').read_text().encode": "builtins.pyi str.encode",
    "os.path.join('a').encode": "builtins.pyi str.encode",
    "cached.cache_clear": "functools.pyi _lru_cache_wrapper.cache_clear",
    "Item.__name__": "builtins.pyi type.__name__",
}


@pytest.fixture
def app(project):
    install(environment(project.root / ".venv"))
    return project.write({".gitignore": ".venv\n"})


def test_types_flow_through(app):
    found = {}
    for code in FLOWS:
        word = code.replace(" ", ".").rpartition(".")[2]
        closing = "=1)" if word == "timeout" else ")" * (code.count("(") - code.count(")"))
        app.write({"app.py": f"{HEAD}    {code}{closing}\n"})
        found[code] = "".join(defined(app, "app.py", word))
    assert found == FLOWS


def uses(app, target):
    answer = app.answer("references", target=target, possible=True)
    return [use.line for use in answer.references], [use.line for use in answer.possible]


def test_what_a_library_leaves_untyped_may_be_what_it_was_given(app):
    code = """\
        import web
        class Item:
            def go(self): ...
        web.Client(Item()).hook.go()
        web.Client().hook.go()
        getattr(web, "name").go()
        web.Client(Item()).get("/").extra.go()
        web.Client().get("/").extra.go()
        __import__("plug_in").go()
        """
    assert uses(app.write({"app.py": code}), "Item.go") == ([], [4, 6, 7, 9])


def test_what_a_library_makes_up_may_be_named_after_a_field_of_ours(app):
    library = """\
        class Row:
            def __getattr__(self, name): ...
        class User: ...
        class Query:
            def __init__(self, model): ...
            def first(self) -> Row: ...
            def where(self, **fields): ...
        request = None
        """
    install(app.root / ".venv" / SITE, "orm", files={"orm.py": library})
    code = """\
        import orm
        class Member(orm.User):
            karma: int
        orm.Query(None).first().karma
        orm.Query(Member).where(karma=1)
        orm.Query(None).where(karma=1)
        def view(request: orm.Query): request.user.karma
        """
    assert [sorted(each) for each in uses(app.write({"app.py": code}), "karma")] == [[], [4, 5, 7]]


def test_a_librarys_type_may_be_our_subclass(app):
    code = """\
        import web
        class Ours(web.Client):
            def close(self): super().close()
            def go(self): ...
        class Other(web.Client):
            def stop(self): self.close()
        def use(client: web.Client, response: web.Response):
            client.close(), client.go()
            response.go()
        """
    app.write({"app.py": code})
    assert uses(app, "Ours.close") == uses(app, "Ours.go") == ([], [8])


def test_an_attribute_that_a_library_declares_is_the_librarys(app):
    code = "import web\nclass Ours(web.Client):\n    def start(self):\n        self.title = 'a'\n"
    app.write({"app.py": code + "Ours().title\n"})
    assert defined(app, "app.py", "title") == ["_client.py Client.title"]
    assert uses(app, place(app, "app.py", "title", 0)) == ([4, 5], [])
    edit = {"target": "Ours.title", "rename": "name"}
    assert "has to keep its name" in app.refusal("edit", edits=[edit])


@pytest.mark.parametrize(
    ("base", "method", "warning"),
    [
        ("Client", "close", "close overrides a member of web.Client, which keeps its name"),
        ("Client", "total", ""),
        ("Form", "clean_email", "clean_email overrides nothing, but web.Form may find it by its"),
        ("Form", "summary", "summary overrides nothing, but web.Form may find it by its"),
        ("Missing", "total", "total may override a member of web.Missing"),
    ],
)
def test_a_rename_knows_whether_a_method_overrides(app, base, method, warning):
    code = f"import web\nclass Ours(web.{base}):\n    def {method}(self): ...\nOurs().{method}()\n"
    edit = {"target": f"Ours.{method}", "rename": "other"}
    warnings = app.write({"app.py": code}).answer("edit", edits=[edit], preview=True).warnings
    assert [each[: len(warning)] for each in warnings] == ([warning] if warning else [])
