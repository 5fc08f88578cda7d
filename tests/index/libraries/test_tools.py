"""Each tool reaches installed libraries, and none mixes them into the workspace."""

import pytest

from lodemap_index.resolve import resolver
from tests.index.libraries.python_installs import SITE, environment, install, place

CLIENT = f".venv/{SITE}/web/_client.py"
APP = """\
from web import Client
def main():
    return Client().get("/", timeout=1).status
"""


@pytest.fixture
def app(project):
    install(environment(project.root / ".venv"))
    return project.write({"app.py": APP, ".gitignore": ".venv\n"})


def test_definition_gives_the_place_and_the_package(app):
    answer = app.data("definition", target=place(app, "app.py", "get"))
    assert answer["external"] and answer["library"] == {"name": "web-kit", "version": "1.2"}
    assert [(each["path"], each["line"]) for each in answer["definitions"]] == [(CLIENT, 17)]
    assert app.ask("definition", target="Client.get") == app.ask("definition", target="app.py:3:21")


@pytest.mark.parametrize("target", [f"{CLIENT}:17", f"{CLIENT}#Client.get", "web.Client.get"])
def test_read_takes_a_place_or_a_name(app, target):
    app.write({"app.py": ""})
    text = app.ask("read", targets=[target])
    assert text.startswith(f"{CLIENT}:17-19 (web-kit 1.2)\n") and "Send a request." in text


def test_outline_takes_a_file_a_folder_a_place_or_a_name(app):
    def names(path):
        return [item.name for item in app.answer("outline", path=path).symbols]

    assert names("web.Response") == names(f"{CLIENT}:3") == ["Response", "status", "extra", "text"]
    assert {"Response", "Client"} <= set(names(CLIENT))
    listed = app.answer("outline", path=f".venv/{SITE}/web").entries
    assert CLIENT in [entry.path for entry in listed] and len(listed) == 3


def test_references_lists_our_uses_alone(app):
    app.write({"other.py": "import web\nfrom web import Client as C\nweb.Client, C\n"})
    expected = ["app.py:1", "app.py:3", "other.py:2", "other.py:3", "other.py:3"]
    for target in "Client", "web.Client", "app.py:1:17", f"{CLIENT}:13":
        assert app.uses(target) == expected
    assert app.uses("web.Response.status") == ["app.py:3"]
    assert app.ask("references", target="Client").startswith("5 uses (external: web-kit 1.2)")


def test_a_librarys_member_is_reached_through_our_class(app):
    app.write(
        {"b.py": "import web\nclass Ours(web.Client):\n  def close(s): ...\nOurs().close()\n"}
    )
    assert app.answer("definition", target="Ours.get").definitions[0].path == CLIENT
    assert app.uses("web.Client.close") == ["b.py:4"]


def test_two_installed_versions_are_ambiguous(project):
    for name, version in ("api", "1.0"), ("worker", "2.0"):
        project.write({f"{name}/pyproject.toml": "", f"{name}/app.py": APP, ".gitignore": ".venv"})
        install(environment(project.root / name / ".venv"), version=version)
    found = project.answer("references", target="web.Client").candidates
    assert [each.path for each in found] == [f"api/{CLIENT}", f"worker/{CLIENT}"]


def test_a_name_says_that_its_package_is_missing(project):
    project.write({"app.py": APP})
    for tool, given in (
        ("definition", {"target": "Client"}),
        ("read", {"targets": ["web.Client.get"]}),
    ):
        assert "is from web, which is not installed" in project.refusal(tool, **given)


def test_references_needs_nothing_installed(project):
    project.write(
        {
            "errors.py": "from fastapi import HTTPException\n",
            "a.py": "from errors import HTTPException as E\nraise E()\n",
            "b.py": "import fastapi\nfastapi.HTTPException\n",
        }
    )
    expected = ["a.py:1", "a.py:2", "b.py:2", "errors.py:1"]
    assert project.uses("HTTPException") == project.uses("a.py:2:7") == expected
    project.write({"c.py": "from werkzeug.exceptions import HTTPException\n"})
    assert "fastapi.HTTPException or werkzeug.exceptions.HTTPException" in project.refusal(
        "references", target="HTTPException"
    )
    assert project.uses("fastapi.HTTPException") == expected


def test_search_looks_inside_one_library_on_request(app):
    assert app.answer("search", query="Response").total == 0
    for library in "web-kit", "Web_Kit", "web", f".venv/{SITE}/web":
        hit = app.answer("search", query="Response", library=library).hits[0]
        assert (hit.path, hit.line) == (CLIENT, 3)
    assert app.answer("search", query="Send a request", library="web").hits[0].line == 18
    assert app.answer("search", query="*", library="web", path="forms.py").total == 2
    assert "no library 'flask' is installed" in app.refusal("search", query="a", library="flask")


def test_a_library_is_read_only_and_out_of_the_way(app):
    before = (app.root / CLIENT).read_bytes()
    app.ask("read", targets=["web.Client"])
    for target in "web.Client.get", f"{CLIENT}#Client.get":
        for edit in {"place": "delete"}, {"rename": "fetch"}:
            assert "read-only" in app.refusal("edit", edits=[{"target": target, **edit}])
    renaming = {"target": place(app, "app.py", "get"), "rename": "fetch"}
    assert "outside the workspace" in app.refusal("edit", edits=[renaming])
    assert (app.root / CLIENT).read_bytes() == before
    assert app.files() == {".gitignore", "app.py"} and app.names() == {"main"}


def test_an_edit_does_not_have_a_library_resolved_again(app, monkeypatch):
    app.write({"base.py": "from web import Client\n", "app.py": APP.replace("web", "base")})
    target = place(app, "app.py", "status")
    first, evaluated, evaluate = (
        app.ask("definition", target=target),
        set(),
        resolver.Resolver._evaluate,
    )

    def spy(self, unit, number):
        evaluated.add(unit.path)
        return evaluate(self, unit, number)

    monkeypatch.setattr(resolver.Resolver, "_evaluate", spy)
    app.write({"base.py": "from web import Client, Form\n", "new.py": ""})
    assert app.ask("definition", target=target) == first
    assert evaluated == {"app.py", "base.py"}


@pytest.mark.parametrize("is_inside", [True, False])
def test_an_editor_goes_on_from_inside_a_library(
    project, editor_on, tmp_path, monkeypatch, is_inside
):
    folder = project.root / ".venv" if is_inside else tmp_path / "env"
    install(environment(folder))
    monkeypatch.setenv("VIRTUAL_ENV", str(folder))
    app = project.write({"app.py": APP, ".gitignore": ".venv\n"}).root / "app.py"
    editor, source = editor_on(project.root), folder / SITE / "web/_client.py"
    assert editor.definition(app, 2, 21) == [(source, 16, 8)]
    shown = editor.at("hover", app, 2, 21).contents.value
    assert "timeout: float = 5" in shown and "web-kit 1.2" in shown and "Send a request." in shown
    editor.open(source)
    assert editor.definition(source, 16, 58) == [(source, 2, 6)]
    assert editor.definition(source, 16, 23)[0][0].name == "builtins.pyi"
    assert editor.references(source, 16, 8) == [(app, 2, 20)]
    assert not editor.symbols("Response")
