"""pytest's `pythonpath`, mirrored test trees, and imports that no manifest explains."""

import pytest

from tests.index.languages.lookup.verdicts import verdict

SOURCE = "def send(): ...\n"
USE = "from mailer import send\nsend()\n"


def judged(project, files, importer="tests/test_mail.py"):
    project.write({"ops/bin/mailer.py": SOURCE, importer: USE} | files)
    return verdict(project, "ops/bin/mailer.py#send", importer)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pytest.ini", "[pytest]\n# why\npythonpath = . ops/bin\n"),
        (".pytest.ini", "[pytest]\naddopts = --x=%s\npythonpath =\n    other\n    'ops/bin'\n"),
        ("pytest.toml", '[pytest]\npythonpath = ["ops/bin"]\n'),
        (".pytest.toml", '[pytest]\npythonpath = ["./ops/bin/"]\n'),
        ("pyproject.toml", '[tool.pytest]\npythonpath = ["ops/bin"]\n'),
        ("pyproject.toml", '[tool.pytest.ini_options]\npythonpath = "ops/bin"\n'),
        ("tox.ini", "[tox]\n[pytest]\npythonpath = ops/bin\n"),
        ("setup.cfg", "[tool:pytest]\npythonpath: ops/bin\n"),
        ("tests/pytest.ini", "[pytest]\npythonpath = ../ops/bin\n"),
    ],
)
def test_pythonpath_comes_before_a_namesake(project, name, text):
    assert judged(project, {name: text, "lib/mailer.py": SOURCE}) == "certain"


def test_only_the_config_that_pytest_would_choose_counts(project):
    files = {"pytest.ini": "", "tox.ini": "[pytest]\npythonpath = ops/bin\n"}
    assert judged(project, files) == "possible"


def test_pythonpath_hides_a_library_from_tests_alone(project):
    files = {"pytest.ini": "[pytest]\npythonpath = ops/bin\n", "requirements.txt": "mailer\n"}
    assert judged(project, files) == "certain"
    assert judged(project, files, "app/main.py") == "none"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "# all\nflask\nMailer[smtp]>=2 ; python_version > '3'\n"),
        ("requirements/dev.in", "-r base.in\nmailer==1\n"),
        ("pyproject.toml", '[project]\ndependencies = ["mailer~=1.0"]\n'),
        ("pyproject.toml", '[dependency-groups]\ndev = ["mailer", {include-group = "x"}]\n'),
        ("pyproject.toml", '[tool.poetry.group.dev.dependencies]\nmailer = "*"\n'),
        ("setup.cfg", "[options]\ninstall_requires =\n    flask\n    mailer\n"),
        ("setup.py", "setup(name='shop', install_requires=['flask[async]', 'mailer>1'])\n"),
        ("tox.ini", "[testenv]\ndeps =\n    flask\n    py3{11,12}-mail: mailer>=1\n"),
        ("Pipfile", '[packages]\nmailer = "*"\n'),
        ("environment.yml", "dependencies:\n  - mailer=1.0\n"),
        ("uv.lock", '[[package]]\nname = "mailer"\n'),
    ],
)
def test_an_import_is_possible_until_a_dependency_explains_it(project, name, text):
    assert judged(project, {}) == "possible"
    assert judged(project, {name: text}) == "none"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("setup.py", "setup(extras_require={'mailer': ['flask']}, py_modules=['mailer'])"),
        ("Pipfile", '[scripts]\nmailer = "python ops/bin/mailer.py"\n'),
        ("requirements.txt", "# mailer\nbulk-mailer\n"),
        ("other/requirements.txt", "mailer\n"),
    ],
)
def test_a_mere_mention_declares_nothing(project, name, text):
    assert judged(project, {name: text}) == "possible"


@pytest.mark.parametrize("library", ["PyMailer", "python-mailer", "django-mailer"])
def test_a_similar_name_explains_only_a_namesake_inside_a_package(project, library):
    assert judged(project, {"requirements.txt": library}) == "possible"
    assert judged(project, {"ops/bin/__init__.py": ""}) == "none"


@pytest.mark.parametrize(
    ("source", "files", "expected"),
    [
        ("code/post.py", {"setup.py": "setup(name='shop', package_dir={'shop': 'code'})"}, "possible"),
        ("post.py", {"__init__.py": ""}, "possible"),
        ("post.py", {"__init__.py": "", "requirements.txt": "shop"}, "none"),
        ("code/post.py", {}, "none"),
    ],
)  # fmt: skip
def test_a_package_may_have_another_name_than_its_folder(project, source, files, expected):
    project.write({source: SOURCE, "tests/test_a.py": "from shop.post import send\n"} | files)
    assert verdict(project, f"{source}#send", "tests/test_a.py") == expected


def test_a_dependency_on_our_own_project_explains_nothing(project):
    files = {"requirements.txt": "mailer\n", "ops/pyproject.toml": '[project]\nname = "mailer"\n'}
    assert judged(project, files) == "possible"


def test_a_module_does_not_answer_its_own_import(project):
    project.write({"shop/__init__.py": "", "shop/mailer.py": USE})
    assert project.answer("definition", target="shop/mailer.py:2:1").external


@pytest.mark.parametrize(
    "others",
    [
        ["src/shop/__init__.py", "src/shop/mail/__init__.py", "tests/shop/mail/__init__.py"],
        ["src/shop/__init__.py", "tests/shop/__init__.py", "tests/shop/mail/__init__.py"],
        ["tests/shop/mail/factories.py"],
    ],
)
def test_a_tree_of_tests_does_not_hide_the_package_that_it_mirrors(project, others):
    test, source = "tests/shop/mail/test_post.py", "src/shop/mail/post.py"
    project.write(dict.fromkeys(others, ""))
    project.write({source: SOURCE, test: "from shop.mail import post\npost.send()\n"})
    assert verdict(project, f"{source}#send", test) == "certain"


def test_a_package_that_holds_its_tests_is_no_mirror(project):
    for service in "a", "b":
        project.write({f"{service}/app/__init__.py": "", f"{service}/app/post.py": SOURCE})
    project.write({f"b/app/test_{n}.py": "from app.post import send\n" for n in range(3)})
    assert verdict(project, "b/app/post.py#send", "b/app/test_0.py") == "certain"
