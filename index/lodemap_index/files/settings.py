"""The repository's `.lodemap.toml` and the user's `config.toml`. A fault costs one key alone."""

import difflib
import os
import posixpath
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from lodemap_base.filesystem import real_path
from lodemap_index.files.patterns import Patterns
from lodemap_index.files.text.decoding import NotText, decode
from lodemap_index.languages.registry import BY_DIALECT, dialect_of

SETTINGS_FILE = ".lodemap.toml"
USER_SETTINGS_FILE = "config.toml"
WIKI_FOLDER = ".lodemap/wiki"
LARGEST_CAP = 64_000_000
_LARGEST_SETTINGS = 1_000_000
RUNNERS = (
    *("pytest", "unittest", "django"),
    *("vitest", "jest", "node", "mocha", "playwright"),
    *("go", "cargo", "maven", "gradle", "dotnet", "rspec", "phpunit", "ctest"),
)


@dataclass(frozen=True)
class ProjectSettings:
    """How a project is built and tested, where detection falls short."""

    runner: str = ""
    test: tuple[str, ...] = ()
    report: str = ""
    build: tuple[str, ...] = ()


@dataclass(frozen=True)
class Settings:
    ignore: Patterns = field(default_factory=Patterns)
    include: Patterns = field(default_factory=Patterns)
    extensions: Mapping[str, str] = field(default_factory=dict)
    suffixes: Mapping[str, str] = field(default_factory=dict)
    max_file_bytes: int = 2_000_000
    projects: Mapping[str, ProjectSettings] = field(default_factory=dict)
    """By folder; the root's is empty."""
    wiki: str = ""
    """The folder of the pages that a reindex refreshes."""
    libraries: bool = True
    environment: str = ""
    """A folder of the workspace that libraries are installed in."""
    environments: Mapping[str, str] = field(default_factory=dict)
    """For a root, such a folder anywhere."""
    index_secrets: bool = False
    embeddings: bool = True
    embedding_model: str = ""
    capture: bool = True
    """Whether hooks save notes and episodes unasked."""
    warnings: tuple[str, ...] = ()

    @property
    def uses_embeddings(self) -> bool:
        return self.embeddings and os.environ.get("LODEMAP_EMBEDDINGS") != "off"

    @property
    def reads_libraries(self) -> bool:
        return self.libraries and os.environ.get("LODEMAP_LIBRARIES") != "off"

    def environments_of(self, root: str) -> tuple[str, ...]:
        inner = self.environment and os.path.join(root, self.environment)
        return tuple(filter(None, [self.environments.get(root), inner]))

    def dialect(self, path: str, text: bytes) -> str:
        for endings in self.suffixes, self.extensions:
            if fitting := [ending for ending in endings if path.endswith(ending)]:
                dialect = endings[max(fitting, key=len)]
                return "" if dialect == "text" else dialect
        return dialect_of(path, text)

    def cap_for(self, name: str) -> int:
        """A notebook is mostly outputs, so `max_file_bytes` is held against its cells alone."""
        return LARGEST_CAP if name.endswith(".ipynb") else self.max_file_bytes

    @property
    def reading(self) -> str:
        """All that decides what is made of a file's bytes."""
        endings = dict(self.extensions), dict(self.suffixes)
        return repr((self.include.lines, endings, self.max_file_bytes, self.index_secrets))


def _patterns(value: Any) -> Patterns:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError('must be a list of patterns, such as ["docs/", "*.gen.ts"]')
    patterns = Patterns(tuple(value))
    if patterns.malformed:
        raise ValueError(f"holds the malformed pattern {patterns.malformed[0]!r}")
    return patterns


def _suffixes(value: Any) -> dict[str, str]:
    if not isinstance(value, dict) or not all(k and isinstance(v, str) for k, v in value.items()):
        raise ValueError('must map endings to languages, such as { ".pyx" = "python" }')
    known = [*BY_DIALECT, "text"]
    if unknown := [language for language in value.values() if language not in known]:
        raise ValueError(f"names the language {unknown[0]!r}, not one of {', '.join(known)}")
    return value


def _extensions(value: Any) -> dict[str, str]:
    return {f".{ending.lstrip('*.')}": language for ending, language in _suffixes(value).items()}


def _size(value: Any) -> int:
    if type(value) is not int or not 0 < value <= LARGEST_CAP:
        raise ValueError(f"must be a number of bytes from 1 to {LARGEST_CAP}")
    return value


def _switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false")
    return value


def _folder(value: Any) -> str:
    if not isinstance(value, str) or "\0" in value or not os.path.isabs(os.path.expanduser(value)):
        raise ValueError("must be a folder's full path")
    return os.path.expanduser(value)


def _inner_path(path: str) -> str:
    normal = posixpath.normpath(path.replace("\\", "/"))
    if re.match(r"/|[A-Za-z]:|\.\.(/|$)", normal) or "\0" in path:
        raise ValueError(f"names {path[:60]!r}, which is not a path below its folder")
    return "" if normal == "." else normal


def _environment(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError('must be a folder of the project, such as "tools/venv"')
    return _inner_path(value)


def _environments(value: Any) -> dict[str, str]:
    if not isinstance(value, dict):
        raise ValueError('must map projects to folders, such as { "~/shop" = "~/envs/shop" }')
    return {real_path(_folder(root)): _folder(place) for root, place in value.items()}


def _command(key: str, value: Any) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(w, str) and "\0" not in w for w in value):
        raise ValueError(f'needs `{key}` as a list of words, such as ["make", "{key}"]')
    return tuple(value)


def _project(table: dict[str, Any]) -> ProjectSettings:
    known = [each.name for each in fields(ProjectSettings)]
    if unknown := [key for key in table if key not in known]:
        raise ValueError(f"has the key {unknown[0][:60]!r}, not one of {', '.join(known)}")
    runner, report = table.get("runner", ""), table.get("report", "")
    if runner not in ("", *RUNNERS):
        raise ValueError(f"names the runner {runner!r:.60}, not one of {', '.join(RUNNERS)}")
    if not isinstance(report, str):
        raise ValueError('needs `report` as a pattern, such as "build/test-results/*.xml"')
    test, build = (_command(key, table.get(key, [])) for key in ("test", "build"))
    if test and not report and "{report}" not in " ".join(test):
        raise ValueError("needs {report} in `test`, or a `report` pattern, to find the JUnit XML")
    return ProjectSettings(runner, test, _inner_path(report), build)


def _projects(value: Any) -> dict[str, ProjectSettings]:
    if not isinstance(value, dict) or not all(isinstance(v, dict) for v in value.values()):
        raise ValueError('must hold a table for each folder, such as [projects."."]')
    return {_inner_path(folder): _project(table) for folder, table in value.items()}


def _wiki(value: Any) -> str:
    if isinstance(value, bool):
        return WIKI_FOLDER if value else ""
    if not isinstance(value, str) or not (folder := _inner_path(value)):
        raise ValueError('must be true, or a folder such as "docs/wiki"')
    return folder


Readers = Mapping[str, Callable[[Any], Any]]

KEYS: Readers = {
    "ignore": _patterns,
    "include": _patterns,
    "extensions": _extensions,
    "suffixes": _suffixes,
    "max_file_bytes": _size,
    "projects": _projects,
    "wiki": _wiki,
    "libraries": _switch,
    "environment": _environment,
    "capture": _switch,
}
USER_KEYS: Readers = {
    "index_secrets": _switch,
    "embeddings": _switch,
    "embedding_model": _folder,
    "libraries": _switch,
    "environments": _environments,
    "capture": _switch,
}
"""What a cloned repository must not decide."""
_ONLY_OFF = ("libraries", "capture")
"""What a repository may turn off, but not on."""


def load(root: str, home: str) -> Settings:
    warnings: list[str] = []
    path = os.path.join(root, SETTINGS_FILE)
    values = _read(os.path.join(home, USER_SETTINGS_FILE), USER_KEYS, warnings)
    forbidden = {key: False for key in _ONLY_OFF if values.get(key) is False}
    if os.path.islink(path):
        warnings.append(f"{SETTINGS_FILE} is not used: links are not followed")
    else:
        values |= _read(path, KEYS, warnings)
    values |= forbidden
    return Settings(**values, warnings=tuple(warnings))


def _read(path: str, readers: Readers, warnings: list[str]) -> dict[str, Any]:
    name = os.path.basename(path)
    if not os.path.exists(path):
        return {}
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_SETTINGS:
            raise ValueError("it is not a regular file of under 1 MB")
        with open(path, "rb") as file:
            table = tomllib.loads(decode(file.read()).decode())
    except (OSError, NotText, ValueError, RecursionError) as error:
        warnings.append(f"{name} is not used: {error}")
        return {}
    values = {}
    for key, value in table.items():
        if key not in readers:
            warnings.append(f"{name}: {_unknown(key, readers)}")
            continue
        try:
            values[key] = readers[key](value)
        except ValueError as error:
            warnings.append(f"{name}: `{key}` is not used: it {error}")
    return values


def _unknown(key: str, readers: Readers) -> str:
    if key in USER_KEYS:
        return f"`{key}` is not used: it belongs in {USER_SETTINGS_FILE} in lodemap's home"
    close = difflib.get_close_matches(key, readers, 1)
    advice = f"did you mean `{close[0]}`?" if close else f"the keys are {', '.join(readers)}"
    return f"unknown key {key[:60]!r}; {advice}"
