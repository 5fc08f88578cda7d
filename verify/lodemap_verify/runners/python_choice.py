"""Which runner a Python project uses, judged by its files alone."""

import posixpath
import re
from collections.abc import Sequence

from lodemap_verify.manifests import Read
from lodemap_verify.projects import Project, above
from lodemap_verify.runners import python

RUNNERS = python.PYTEST, python.UNITTEST

_PYTHON_SETTINGS = "pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements-dev.txt"
_NEEDS_PYTEST = re.compile(r"(?m)\bpytest\b|^(async )?def test|^class Test\w*:")


def chosen(project: Project, test_files: Sequence[str], read: Read) -> str:
    return "pytest" if _uses_pytest(project, test_files, read) else "unittest"


def _uses_pytest(project: Project, test_files: Sequence[str], read: Read) -> bool:
    folders = above(project.folder)
    return (
        not test_files
        or any(read(posixpath.join(folder, "pytest.ini")) for folder in folders)
        or any("pytest" in read(posixpath.join(f, n)) for f in folders for n in _PYTHON_SETTINGS)
        or any(p.endswith("conftest.py") or _NEEDS_PYTEST.search(read(p)) for p in test_files)
    )
