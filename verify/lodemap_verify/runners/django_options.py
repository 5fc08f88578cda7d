"""The options that a project's own task files give `manage.py test`. Nothing is run.

Such files are not parsed, and which of their tasks is the usual one is not known. So an option is
taken only if every call has it, and only with a plain name for its value: no path, no variable.
"""

import posixpath
import re
from typing import NamedTuple

from lodemap_verify.manifests import Read
from lodemap_verify.projects import above

SETTINGS_VARIABLE = "DJANGO_SETTINGS_MODULE"

_TASK_FILES = (
    *("Makefile", "justfile", "Justfile", "Taskfile.yml", "tox.ini", "pyproject.toml", "Pipfile"),
    *("package.json", "gulpfile.js", "tasks.py", "noxfile.py", "test.sh", "runtests.sh"),
    *("run_tests.sh", "scripts/test", "scripts/test.sh", "script/test", "bin/test"),
)
_JOINTS = re.compile(r"""\\\r?\n\s*|["'],\s*["'](?![^\n]*["']:)""")
"""What parts the words of one command: a continued line, or a list's commas, but not a table's."""
_CALL = re.compile(r"(.*)\bmanage\.py +test(?![\w-])([^;&|#]*)")
_NOT_HERE = re.compile(r"^\s*(#|//|\*)|\b(docker|podman|compose|echo)\b", re.IGNORECASE)
"""A comment, or a call in a container, whose settings name its own hosts."""
_ADDED_TO = re.compile(r"""["']\s*\+""")
_VALUE = r"""["']?(\w[\w.-]*)(?![^\s"',])"""
_OPTION = re.compile(
    rf"(?<!\S)--(?:(settings|configuration|testrunner|exclude-tag)[= ]{_VALUE}|keepdb\b)"
)
_VARIABLE = re.compile(rf"\b{SETTINGS_VARIABLE}={_VALUE}")


class OwnOptions(NamedTuple):
    file: str
    """The first that has a call."""
    options: list[str]
    """As `--name=value`. The variable for settings is given as `--settings`."""


def own_options(script: str, read: Read) -> OwnOptions:
    folders = above(posixpath.dirname(script))
    found = [
        (file, call)
        for file in (posixpath.join(folder, name) for folder in folders for name in _TASK_FILES)
        for line in _JOINTS.sub(" ", read(file)).splitlines()
        if "manage.py" in line and (call := _CALL.match(line)) and not _NOT_HERE.search(call[1])
    ]
    # A string that a program adds to may get any option, so it cannot speak against one.
    found = [(file, call) for file, call in found if not _ADDED_TO.search(call[2])] or found
    if not found:
        return OwnOptions("", [])
    first, *others = (_options(*call.groups()) for _, call in found)
    return OwnOptions(found[0][0], [one for one in first if all(one in each for each in others)])


def _options(before: str, after: str) -> list[str]:
    found = [f"--{each[1]}={each[2]}" if each[1] else each[0] for each in _OPTION.finditer(after)]
    if "--settings" not in after:
        found += [f"--settings={module}" for module in _VARIABLE.findall(before)[-1:]]
    return found
