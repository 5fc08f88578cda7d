"""Find the Python environment of a project, from folders and manifests alone."""

import base64
import hashlib
import posixpath
import re
import sys
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from lodemap_index.languages.installed import Disk, is_within

_USUAL = (".venv", "venv", "env", ".env", ".conda", ".pixi/envs/default")
_VERSIONED = re.compile(r"(?:python|pypy)(3\.\d+)t?")
_SETTING = re.compile(r"(?m)^([\w-]+) *= *(.*?)\s*$")
_CONDA_NAME = re.compile(r"""(?m)^name: *["']?([\w.-]+)""")


class Environment(NamedTuple):
    folder: str
    version: str
    sites: tuple[str, ...]
    """The real paths of its `site-packages`."""
    standard: str
    """The folder of the standard library's source, if it is there."""


def environment_at(disk: Disk, folder: str) -> Environment | None:
    """A virtual environment, a conda one, or an interpreter's own prefix."""
    if not disk.is_folder(folder):
        return None
    folder = disk.real(folder)
    config = dict(_SETTING.findall(disk.manifest(f"{folder}/pyvenv.cfg")))
    libs = _libs(disk, folder)
    if not libs or not (config or _standard(disk, libs) or disk.is_folder(f"{folder}/conda-meta")):
        return None
    sites = _sites(disk, folder, libs)
    named = _VERSIONED.fullmatch(posixpath.basename(libs[0]))
    stated = re.match(r"3\.\d+", config.get("version") or config.get("version_info", ""))
    version = named[1] if named else stated[0] if stated else ""
    if home := config.get("home", "").replace("\\", "/"):
        base = disk.real(home).removesuffix("/bin")
        libs = [lib for lib in _libs(disk, base) if lib.endswith(("/Lib", version))]
        if config.get("include-system-site-packages") == "true" and _standard(disk, libs):
            sites += _sites(disk, base, libs)
    return Environment(folder, version, sites, _standard(disk, libs))


def _libs(disk: Disk, prefix: str) -> list[str]:
    """The newest version first."""
    if "Lib" in disk.folders(prefix):
        return [f"{prefix}/Lib"]
    names = [name for name in disk.folders(f"{prefix}/lib") if _VERSIONED.fullmatch(name)]
    return [f"{prefix}/lib/{name}" for name in sorted(names, key=lambda n: (len(n), n))[::-1]]


def _sites(disk: Disk, prefix: str, libs: list[str]) -> tuple[str, ...]:
    places = [f"{lib}/{name}" for lib in libs[:1] for name in ("site-packages", "dist-packages")]
    if prefix == "/usr":  # Debian's pip and apt each have a folder.
        places += [place.replace("/usr/", "/usr/local/") for place in places]
        places.append("/usr/lib/python3/dist-packages")
    real = [disk.real(place) for place in places if disk.is_folder(place)]
    return tuple(place for place in real if place.endswith("-packages") and _stays(prefix, place))


def _stays(prefix: str, place: str) -> bool:
    """Homebrew links its `site-packages` to another prefix; so the place has to be one's."""
    return is_within(prefix, place) or bool(re.search(r"/lib/python3[.\d]*/\w+-packages$", place))


def _standard(disk: Disk, libs: list[str]) -> str:
    real = (disk.real(lib) for lib in libs if disk.is_file(f"{lib}/os.py"))
    return next((lib for lib in real if disk.is_file(f"{lib}/encodings/__init__.py")), "")


def places_of_project(disk: Disk, folder: str) -> Iterator[str]:
    """Where the project in a folder may have its environment, the likeliest first."""
    yield from (f"{folder}/{name}" for name in _USUAL)
    if folder == disk.root:
        yield from (f"{folder}/{name}" for name in disk.folders(folder) if "env" in name)
    if disk.is_file(f"{folder}/pyproject.toml"):
        if chosen := disk.environ.get("UV_PROJECT_ENVIRONMENT"):
            yield posixpath.join(folder, chosen)
        yield from _poetry(disk, folder)
    if disk.is_file(f"{folder}/Pipfile"):
        yield from _pipenv(disk, folder)
    for name in "environment.yml", "environment.yaml":
        if named := _CONDA_NAME.search(disk.manifest(f"{folder}/{name}")):
            known = disk.manifest(f"{disk.user_home}/.conda/environments.txt").replace("\\", "/")
            yield from (line for line in known.splitlines() if line.endswith(f"/envs/{named[1]}"))


def places_above(disk: Disk) -> Iterator[str]:
    """The root may be one folder of a project, or a worktree inside its main checkout."""
    folder = disk.root
    while folder != (folder := posixpath.dirname(folder)) and not is_within(folder, disk.user_home):
        if disk.is_folder(f"{folder}/.git"):
            yield f"{folder}/.venv"


def places_to_run_in(disk: Disk, folders: Sequence[str]) -> Iterator[str]:
    """For the project in the first of some folders, which go up to the root.

    An environment that the user has activated beats one that has to be searched for. Conda's
    `base` does not, as most of its users have it active all the time.
    """
    yield from disk.named
    yield from (f"{folder}/{name}" for folder in folders for name in _USUAL)
    active = list(filter(None, map(disk.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX"))))
    is_base = disk.environ.get("CONDA_DEFAULT_ENV") == "base"
    yield from (p for p in active if not (is_base and p == disk.environ.get("CONDA_PREFIX")))
    yield from (place for folder in folders for place in places_of_project(disk, folder))
    # The environment of a worktree's main checkout has that checkout's code installed.
    if not disk.is_file(f"{disk.root}/.git") and not disk.is_folder(f"{disk.root}/.git"):
        yield from places_above(disk)
    yield from active


def _hashed(path: str) -> str:
    """How Poetry and Pipenv tell projects of one name apart."""
    native = path.replace("/", "\\") if sys.platform == "win32" else path
    return base64.urlsafe_b64encode(hashlib.sha256(native.encode()).digest())[:8].decode()


def _poetry(disk: Disk, folder: str) -> Iterator[str]:
    """The one that `poetry env use` chose, then the newest Python's."""
    mark = f"-{_hashed(folder.lower() if sys.platform == 'win32' else folder)}-py"
    for store in _poetry_stores(disk):
        names = [name for name in disk.folders(store) if mark in name]
        chosen = _table(disk, f"{store}/envs.toml") if names[1:] else {}
        used = [f"{n}-py{env.get('minor')}" for n, env in chosen.items() if isinstance(env, dict)]
        names.sort(key=lambda name: (name in used, len(name), name), reverse=True)
        yield from (f"{store}/{name}" for name in names)


def _poetry_stores(disk: Disk) -> Iterator[str]:
    home, environ = disk.user_home, disk.environ
    folders = (
        environ.get("POETRY_CONFIG_DIR"),
        f"{environ.get('XDG_CONFIG_HOME') or home + '/.config'}/pypoetry",
        f"{home}/Library/Application Support/pypoetry",
        f"{environ.get('APPDATA') or home + '/AppData/Roaming'}/pypoetry",
    )
    tables = (_table(disk, f"{folder}/config.toml") for folder in folders if folder)
    config: dict[str, Any] = next(filter(None, tables), {})
    own = config.get("virtualenvs")
    store = environ.get("POETRY_VIRTUALENVS_PATH") or (isinstance(own, dict) and own.get("path"))
    caches = (
        environ.get("POETRY_CACHE_DIR"),
        config.get("cache-dir"),
        f"{environ.get('XDG_CACHE_HOME') or home + '/.cache'}/pypoetry",
        f"{home}/Library/Caches/pypoetry",
        f"{environ.get('LOCALAPPDATA') or home + '/AppData/Local'}/pypoetry/Cache",
    )
    forms = [*filter(None, [store]), "{cache-dir}/virtualenvs"]
    places = [str(f).replace("{cache-dir}", str(cache)) for f in forms for cache in caches if cache]
    return (home + p[1:] if p.startswith("~") else p for p in dict.fromkeys(places))


def _table(disk: Disk, path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(disk.manifest(path))
    except tomllib.TOMLDecodeError:
        return {}


def _pipenv(disk: Disk, folder: str) -> Iterator[str]:
    home, mark = disk.user_home, f"-{_hashed(f'{folder}/Pipfile')}"
    shared = disk.environ.get("XDG_DATA_HOME") or f"{home}/.local/share"
    for store in disk.environ.get("WORKON_HOME"), f"{shared}/virtualenvs", f"{home}/.virtualenvs":
        yield from (f"{store}/{name}" for name in disk.folders(store or "") if mark in name)


def active_places(disk: Disk) -> Iterator[str]:
    """Where `python` would look. lodemap's own environment counts only if it is activated."""
    yield from filter(None, map(disk.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")))
    if program := disk.program("python3") or disk.program("python"):
        prefix = re.sub(r"/(bin|Scripts)$", "", posixpath.dirname(program))
        if disk.real(prefix) != disk.real(sys.prefix) or sys.prefix == sys.base_prefix:
            yield prefix
