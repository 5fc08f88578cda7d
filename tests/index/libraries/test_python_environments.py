"""Where Python's libraries are found, and what a stranger's repository cannot have read."""

import base64
import hashlib
import json
import os
import shutil

import pytest

from tests.index.libraries.python_installs import SITE, defined, environment, install, write

APP = {"app.py": "from web import Client\n", ".gitignore": ".venv\n*env*/\n"}
FOUND = ["_client.py Client"]


def client(project, path="app.py"):
    return defined(project, path, "Client")


def hashed(path):
    return base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(path)).digest())[:8].decode()


@pytest.mark.parametrize("name", [".venv", "venv", "my-env", ".pixi/envs/default"])
def test_an_environment_in_the_project(project, name):
    install(environment(project.root / name))
    assert client(project.write(APP)) == FOUND


def test_a_worktree_inside_the_checkout_shares_its_environment(project, new_project, tmp_path):
    site = environment(project.write(APP).commit().root / ".venv")
    install(site)
    project.git("worktree", "add", "-q", ".claude/worktrees/fix")
    worktree = new_project("project/.claude/worktrees/fix")
    assert client(worktree) == FOUND
    write(tmp_path, {"private.py": "KEY = 'secret'"})
    (site / "private.py").symlink_to(tmp_path / "private.py")
    assert "secret" not in worktree.refusal("read", targets=["private.KEY"])


def test_the_layout_of_windows(project):
    write(project.root / ".venv", {"pyvenv.cfg": "version = 3.12.1\r\n"})
    install(project.root / ".venv/Lib/site-packages")
    assert client(project.write(APP)) == FOUND


def test_each_project_has_its_own(project):
    for name, version in ("api", "1.0"), ("worker", "2.0"):
        project.write({f"{name}/pyproject.toml": "", f"{name}/app.py": APP["app.py"]})
        install(environment(project.root / name / ".venv"), version=version)
    project.write({".gitignore": ".venv\n"})
    for name, version in ("api", "1.0"), ("worker", "2.0"):
        assert project.answer("definition", target=f"{name}/app.py:1:17").library.version == version


@pytest.mark.parametrize("tool", ["poetry", "pipenv", "conda", "uv", "activated", "linked"])
def test_an_environment_elsewhere(project, tmp_path, monkeypatch, tool):
    user, root = tmp_path / "user", project.root.resolve()
    folder = {
        "poetry": user / f".cache/pypoetry/virtualenvs/shop-{hashed(root)}-py3.12",
        "pipenv": user / f".local/share/virtualenvs/project-{hashed(root / 'Pipfile')}",
    }.get(tool, user / "miniforge/envs/shop")
    install(environment(folder))
    project.write(APP | {"pyproject.toml": "", "Pipfile": ""})
    if tool == "conda":
        (folder / "pyvenv.cfg").unlink()
        (folder / "conda-meta").mkdir()
        write(user, {".conda/environments.txt": f"{user}/miniforge\n{folder}\n"})
        project.write({"environment.yml": "name: shop\n"})
    elif tool == "linked":
        (root / ".venv").symlink_to(folder)
    elif variable := {"uv": "UV_PROJECT_ENVIRONMENT", "activated": "VIRTUAL_ENV"}.get(tool):
        monkeypatch.setenv(variable, str(folder))
    (found,) = project.answer("definition", target="app.py:1:17").definitions
    assert found.path == f"{folder.resolve()}/{SITE}/web/_client.py"
    assert "class Client" in project.ask("read", targets=[f"{found.path}:{found.line}"])


def test_the_settings_name_one_or_turn_all_off(project, home, tmp_path):
    install(environment(project.root / "tools/py"), version="1.0")
    install(environment(tmp_path / "shared"), version="2.0")
    project.write(APP | {".gitignore": "tools/\n"})

    def version():
        library = project.answer("definition", target="app.py:1:17").library
        return library and library.version

    assert version() is None
    project.write({".lodemap.toml": 'environment = "tools/py"'})
    assert version() == "1.0"
    write(home, {"config.toml": f'[environments]\n"{project.root}" = "{tmp_path / "shared"}"\n'})
    assert version() == "2.0"
    write(home, {"config.toml": "libraries = false"})
    project.write({".lodemap.toml": 'environment = "tools/py"\nlibraries = true'})
    assert version() is None
    assert "libraries: off" in project.ask("status")
    assert "not installed" not in project.ask("definition", target="app.py:1:17")


def test_a_repository_cannot_name_an_outside_environment(project, tmp_path):
    install(environment(tmp_path / "shared"))
    project.write(APP | {".lodemap.toml": 'environment = "../shared"'})
    answer = project.answer("definition", target="app.py:1:17")
    assert not answer.definitions and "not a path below its folder" in answer.warnings[0]


def test_installing_upgrading_and_removing_are_noticed(project):
    project.write(APP)
    assert project.ask("definition", target="app.py:1:17").startswith(
        "external: from web, which is not installed"
    )
    site = environment(project.root / ".venv")
    info = install(site)
    assert project.ask("definition", target="app.py:1:17").startswith("external: web-kit 1.2\n")
    shutil.rmtree(info)
    install(site, version="2.0", files={"web/__init__.py": "\n\nclass Client: ...\n"})
    answer = project.answer("definition", target="app.py:1:17")
    assert (answer.library.version, answer.definitions[0].line) == ("2.0", 3)
    write(site, {"web/__init__.py": "class Client: ...\n\n\n"})  # As someone who debugs it does.
    assert project.answer("definition", target="app.py:1:17").definitions[0].line == 1
    shutil.rmtree(project.root / ".venv")
    assert project.answer("definition", target="app.py:1:17").missing == "web"


def test_stubs_give_the_types_and_the_source_is_shown(project):
    site = environment(project.root / ".venv")
    source = 'def connect(url):\n    """Open it."""\n    return _made(url)\n'
    install(site, "db", files={"db/__init__.py": source})
    stub = "class Link:\n    def ping(self) -> None: ...\ndef connect(url: str) -> Link: ...\n"
    install(site, "types-db", "9", files={"db-stubs/__init__.pyi": stub})
    project.write(APP | {"app.py": "import db\ndb.connect('').ping()\n"})
    assert defined(project, "app.py", "ping") == ["__init__.pyi Link.ping"]
    assert defined(project, "app.py", "connect") == ["__init__.py connect"]
    assert "return _made(url)" in project.ask("read", targets=["db.connect"])
    hover = project.answer("editor.hover", target="app.py:2:4")
    assert (hover.declarations[0].signature, hover.doc) == (
        "def connect(url: str) -> Link",
        "Open it.",
    )


def test_a_namespace_package_names_its_own_distribution(project):
    site = environment(project.root / ".venv")
    for name in "storage", "auth":
        install(site, f"cloud-{name}", files={f"cloud/{name}/__init__.py": "class Client: ...\n"})
    project.write(APP | {"app.py": "from cloud import storage\nstorage.Client\n"})
    assert project.answer("definition", target="app.py:2:9").library.name == "cloud-storage"


def editable(project, source, pointer, name="web-kit"):
    origin = json.dumps({"url": source.as_uri(), "dir_info": {"editable": True}})
    site = environment(project.root / ".venv")
    install(site, name, files=pointer, metadata={"direct_url.json": origin})
    return project.write(APP)


@pytest.mark.parametrize("by", ["path", "finder"])
def test_an_editable_install_is_followed_as_it_changes(project, tmp_path, by):
    source = tmp_path / "web-kit"
    write(
        source, {"pyproject.toml": 'name = "web_kit"', "src/web/__init__.py": "class Client: ..."}
    )
    pointer = {"_web.pth": f"{source}/src\n"} if by == "path" else {
        "__editable__.web.pth": "import __editable___web_finder\n",
        "__editable___web_finder.py": f"MAPPING: dict[str, str] = {{'web': '{source}/src/web'}}\n",
    }  # fmt: skip
    editable(project, source, pointer)
    assert project.ask("definition", target="app.py:1:17").startswith("external: web-kit 1.2\n")
    write(source, {"src/web/__init__.py": "\nclass Client: ..."})
    assert project.answer("definition", target="app.py:1:17").definitions[0].line == 2


def test_a_forged_editable_install_reads_nothing(project, tmp_path):
    private = tmp_path / "private"
    write(private, {"pyproject.toml": 'name = "diary"', "web/__init__.py": "Client = 'secret'"})
    editable(project, private, {"_web.pth": f"{private}\n"})
    assert client(project) == []
    assert "inside the root" in project.refusal("read", targets=[f"{private}/web/__init__.py"])


def test_an_editable_install_opens_only_its_packages(project, tmp_path):
    source = tmp_path / "web-kit"
    files = {"web/__init__.py": "class Client: ...", "local.py": "KEY = 1", "web/keys.json": "{}"}
    write(source, {"pyproject.toml": 'name = "web-kit"', **files})
    assert client(editable(project, source, {"_web.pth": f"{source}\n"})) == ["__init__.py Client"]
    for name in "local.py", "web/keys.json", "web/../local.py", "pyproject.toml":
        assert "inside the root" in project.refusal("read", targets=[f"{source}/{name}"])


@pytest.mark.parametrize("link", ["web.py", "web", "."])
def test_a_link_does_not_lead_out_of_an_environment(project, tmp_path, link):
    write(tmp_path / "private", {"web/__init__.py": "Client = 'secret'"})
    site = environment(project.root / ".venv")
    if link == ".":
        site.rmdir()
    target = {"web.py": "private/web/__init__.py", "web": "private/web", ".": "private"}[link]
    (site / link).symlink_to(tmp_path / target)
    assert client(project.write(APP)) == []
    for path in f".venv/{SITE}/web.py", f".venv/{SITE}/web/__init__.py", "web.Client":
        assert "secret" not in project.refusal("read", targets=[path])
    searched = project.run("search", "secret", "--library", "web", LODEMAP_DAEMON="off")
    assert "'secret'" not in searched.stdout


def test_pyvenv_cfg_names_no_folder_but_a_standard_library(project, tmp_path):
    private = tmp_path / "private"
    write(private, {"lib/python3.12/json.py": "loads = 'secret'", f"{SITE}/web.py": "Client = 1"})
    environment(
        project.root / ".venv", f"home = {private}/bin\ninclude-system-site-packages = true"
    )
    assert client(project.write(APP)) == []
    assert "secret" not in project.ask("read", targets=["json.loads"])
    write(private, {"lib/python3.12/os.py": "", "lib/python3.12/encodings/__init__.py": ""})
    assert client(project) == ["web.py Client"]
    assert "secret" in project.ask("read", targets=["json.loads"])


def test_status_and_doctor_say_what_was_found(project):
    project.write(APP | {"requirements.txt": "web-kit\n"})
    assert "warn libraries: python: the standard library's stubs" in project.ask(
        "status", view="doctor"
    )
    install(environment(project.root / ".venv"))
    assert "libraries, python: .venv (1 package), the standard" in project.ask("status")
    assert "pass libraries: python: .venv (1 package)" in project.ask("status", view="doctor")
