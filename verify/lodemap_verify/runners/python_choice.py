"""Which runner a Python project uses, judged by its files alone."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from lodemap_verify.manifests import Read
from lodemap_verify.projects import Project, above
from lodemap_verify.runners import django, python

RUNNERS = python.PYTEST, python.UNITTEST, django.DJANGO

_PYTHON_SETTINGS = "pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements-dev.txt"
_PYTEST_FILES = "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "conftest.py"
_NEEDS_PYTEST = re.compile(r"(?m)\bpytest\b|^(async )?def test|^class Test\w*:")
_PYTEST_SECTION = re.compile(r"(?m)^\s*\[(tool[.:])?pytest\b")
_IMPORTS_PYTEST = re.compile(r"(?m)^\s*(import|from) pytest")
_TEST_FUNCTION = re.compile(r"(?m)^(async )?def test_")


def chosen(project: Project, test_files: Sequence[str], read: Read) -> str:
    if (folder := _django_folder(project, test_files, read)) is not None:
        return "pytest" if _is_set_up_for_pytest(folder, test_files, read) else "django"
    return "pytest" if _uses_pytest(project, test_files, read) else "unittest"


def _django_folder(project: Project, test_files: Sequence[str], read: Read) -> str | None:
    """That of the `manage.py` which has most of the tests. A library's sample site has few."""
    sites = django.sites_of(project, test_files, read)
    outside = sites.pop("", [])
    if sites and sum(map(len, sites.values())) >= len(outside):
        return posixpath.dirname(max(sites, key=lambda script: len(sites[script])))
    return project.folder if django.beside_the_tests(project, read) else None


def _texts(folder: str, names: Iterable[str], read: Read) -> list[str]:
    return [read(posixpath.join(each, name)) for each in above(folder) for name in names]


def _is_set_up_for_pytest(folder: str, test_files: Sequence[str], read: Read) -> bool:
    """To be among the dependencies is not enough: pytest has to be told of Django's settings."""
    settings = _texts(folder, _PYTHON_SETTINGS, read)
    return (
        any(_texts(folder, _PYTEST_FILES, read))
        or any(map(_PYTEST_SECTION.search, settings))
        or any(p.endswith("conftest.py") or _IMPORTS_PYTEST.search(read(p)) for p in test_files)
        or (
            any("pytest" in text for text in settings + _texts(folder, ["requirements.txt"], read))
            and any(_TEST_FUNCTION.search(read(path)) for path in test_files)
        )
    )


def _uses_pytest(project: Project, test_files: Sequence[str], read: Read) -> bool:
    return (
        not test_files
        or any(_texts(project.folder, _PYTEST_FILES, read))
        or any("pytest" in text for text in _texts(project.folder, _PYTHON_SETTINGS, read))
        or any(p.endswith("conftest.py") or _NEEDS_PYTEST.search(read(p)) for p in test_files)
    )
