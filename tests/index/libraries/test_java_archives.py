"""Source jars: each tool reaches into them, the cache can go, and bad ones are named."""

import shutil
import struct
from pathlib import Path

import pytest

from lodemap_index.files import archives
from tests.index.libraries.java_installs import Store, machine, pom, put, versions, zipped
from tests.index.libraries.python_installs import place

CLIENT = """\
package org.web;
public class Client {
  /** Sends a request. */
  public Response get(String url) { return null; }
}
"""
WEB = {
    "org/web/Client.java": CLIENT,
    "org/web/Response.java": "package org.web;\npublic class Response { public int status; }\n",
    "org/web/Unused.java": "package org.web;\npublic class Unused { Client client; }\n",
}
APP = """\
import org.web.Client;
class App { int run(Client client) { return client.get("/").status; } }
"""


@pytest.fixture
def maven(home, tmp_path, monkeypatch):
    return machine(tmp_path, monkeypatch).add("org:web:1", files=WEB).add("org:log:1")


@pytest.fixture
def app(project, maven):
    return project.write({"pom.xml": pom("my:app:1", "org:web:1", "org:log:1"), "App.java": APP})


def get(app):
    return app.answer("definition", target=place(app, "App.java", "get"))


def test_definition_unpacks_only_what_it_needs(app, home):
    answer = get(app)
    path = Path(answer.definitions[0].path)
    assert answer.external and (answer.library.name, answer.library.version) == ("org:web", "1")
    assert path.is_relative_to(home.resolve() / "cache") and path.read_text() == CLIENT
    assert path.as_posix().endswith("/org/web/Client.java")
    assert not (path.parent / "Unused.java").exists()


def test_a_path_outlasts_the_cache_and_the_daemon(app, home):
    path = Path(get(app).definitions[0].path)
    shutil.rmtree(home / "cache/sources")
    assert get(app).definitions[0].path == str(path) and path.read_text() == CLIENT
    path.unlink()
    path.write_text("class Other {}")
    assert get(app).definitions[0].line == 4 and path.read_text() == CLIENT
    app.close()
    shutil.rmtree(home / "cache")
    assert "Sends a request." in app.ask("read", targets=[f"{path}:4"])


def test_read_and_outline_take_names_whether_or_not_they_are_imported(app):
    for name in "org.web.Client.get", "Client.get":
        assert "Sends a request." in app.ask("read", targets=[name])
    assert "(java.base 17.0.2)" in app.ask("read", targets=["java.util.Map.Entry.getValue"])
    assert "int length()" in app.ask("read", targets=["String.length"])
    symbols = app.answer("outline", path="org.web.Unused").symbols
    assert [each.name for each in symbols] == ["Unused", "client"]


def test_references_are_ours_alone_with_or_without_sources(app, maven):
    assert app.uses("org.web.Client") == app.uses("Client") == ["App.java:1", "App.java:2"]
    assert app.uses("org.web.Response.status") == ["App.java:2"]
    maven.path("org:web:1").unlink()
    assert app.uses("org.web.Client") == ["App.java:1", "App.java:2"]


def test_search_takes_an_artifact_a_module_or_a_package(app):
    assert app.answer("search", query="Unused").total == 0
    for library in "org:web", "web", "org:web:1", "org.web":
        assert app.answer("search", query="Unused", library=library).hits[0].line == 2
    for library in "java.base", "jdk", "java.util.stream":
        assert app.answer("search", query="groupingBy", library=library).total == 1


def test_an_editor_goes_on_from_inside_a_jar(app, editor_on):
    editor = editor_on(app.root)
    [(source, line, _)] = editor.definition(app.root / "App.java", 1, 51)
    assert (source.name, line) == ("Client.java", 3)
    shown = editor.at("hover", app.root / "App.java", 1, 51).contents.value
    assert "Sends a request." in shown and "org:web 1" in shown
    editor.open(source)
    assert editor.definition(source, 3, 9)[0][0].name == "Response.java"
    assert (
        editor.definition(source, 3, 22)[0][0]
        .as_posix()
        .endswith("java.base/java/lang/String.java")
    )


def test_status_and_doctor_say_what_is_found_and_what_to_fetch(app, maven):
    assert "(JDK 17.0.2)" in (status := app.ask("status")) and "(2 source jars)" in status
    maven.path("org:web:1").unlink()
    put(maven.path("org:web:1", ".jar"), zipped({"org/web/Client.class": "-"}))
    assert "the source jar of org:web:1" in app.ask("definition", target="App.java:1:16")
    report = " ".join(app.run("doctor").stdout.split())
    assert "mvn dependency:resolve -Dclassifier=sources` to get the sources of org:web:1" in report


def with_stated_size(data, size):
    at = data.index(b"PK\1\2") + 24
    return data[:at] + struct.pack("<I", size) + data[at + 4 :]


BAD = {
    "is no zip file": lambda: zipped(WEB)[:-40],
    "is damaged": lambda: zipped(WEB).replace(b"PK\1\2", b"PK\0\0"),
    "would unpack to": lambda: with_stated_size(zipped(WEB), 3_000_000_000),
    "is over 8000000 bytes": lambda: zipped({"org/web/Client.java": " " * 9_000_000}),
    "Client.java (it is damaged": lambda: with_stated_size(zipped(WEB), 10),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_jar_is_named_and_skipped_until_it_is_mended(app, maven, cause):
    put(maven.path("org:web:1"), BAD[cause]())
    answer = get(app)
    assert not answer.definitions and answer.external
    assert "web-1-sources.jar" in answer.warnings[0] and cause in answer.warnings[0]
    assert versions(app, "log") == ["1"]
    put(maven.path("org:web:1"), zipped(WEB))
    assert get(app).definitions and not get(app).warnings


def test_a_jar_with_too_many_members_is_skipped(app, monkeypatch):
    monkeypatch.setattr(archives, "MOST_MEMBERS", 2)
    assert "over 2 members" in get(app).warnings[0]


def test_odd_members_are_neither_unpacked_nor_read(app, maven, tmp_path):
    odd = "../Out.java", "org/../../Out.java", f"{tmp_path}/Out.java", "org/web/..\\Out.java"
    files = WEB | dict.fromkeys(odd, "class Out {}") | {"org/web/keys.txt": "hidden"}
    put(maven.path("org:web:1"), zipped(files))
    assert app.answer("search", query="Out", library="web", mode="symbol").total == 0
    folder = Path(get(app).definitions[0].path).parent
    for path in folder / "keys.txt", folder.parents[2] / "Out.java":
        app.refusal("read", targets=[str(path)])
    assert not list(tmp_path.rglob("*Out.java")) and not list(tmp_path.rglob("keys.txt"))


def test_a_repository_cannot_link_to_an_archive_outside_it(app, tmp_path):
    private = put(
        tmp_path / "private.zip", zipped({"org/own/Own.java": "package org.own; class Own {}"})
    )
    link = Store(app.root / "repo").path("org:own:1")
    link.parent.mkdir(parents=True)
    link.symlink_to(private)
    app.write({".lodemap.toml": 'environment = "repo"', "pom.xml": pom("my:app:1", "org:own:1")})
    assert versions(app, "own") == [None]
    link.unlink()
    shutil.copy(private, link)
    assert versions(app, "own") == ["1"]
