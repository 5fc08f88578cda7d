"""The packages in one `site-packages`: their names, their versions, and their editable sources."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from urllib.parse import unquote, urlparse

from lodemap_base import jsonc
from lodemap_index.languages.installed import Disk, Library, is_within

_METADATA = re.compile(r"([\w.]+)-([^-]+)(?:-py[\d.]+)?\.(?:dist|egg)-info")
_MAPPING = re.compile(r"(?m)^MAPPING\b.*")
_MAPPED = re.compile(r"""["'](\w+)["']: ["']([^"']+)["']""")
_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")


def normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


class SitePackages:
    def __init__(self, disk: Disk, folder: str) -> None:
        self._disk, self.folder = disk, folder

    @cached_property
    def _metadata(self) -> dict[str, Library]:
        """By their folders."""
        named = filter(None, map(_METADATA.fullmatch, self._disk.folders(self.folder)))
        return {f"{self.folder}/{each[0]}": Library(normal(each[1]), each[2]) for each in named}

    @property
    def count(self) -> int:
        return len(self._metadata)

    @cached_property
    def libraries(self) -> list[Library]:
        return [
            library._replace(places=(*self._places(folder), *self._editable(folder).values()))
            for folder, library in self._metadata.items()
        ]

    def requiring(self, is_wanted: Callable[[str], bool]) -> Iterator[Library]:
        for folder, library in zip(self._metadata, self.libraries, strict=True):
            if any(map(is_wanted, self._disk.summary(f"{folder}/METADATA", _requirements))):
                yield library

    def library_of(self, path: str) -> Library:
        top = path.removeprefix(f"{self.folder}/").partition("/")[0].partition(".")[0]
        # Most are named after their package, which spares reading the others' lists of files.
        for folder, library in self._metadata.items():
            if library.name == normal(top) and _holds(places := self._places(folder), path):
                return library._replace(places=places)
        owners = (library for library in self.libraries if _holds(library.places, path))
        return next(owners, Library(top, "", (f"{self.folder}/{top}",)))

    @cached_property
    def editable(self) -> dict[str, str]:
        """For a top-level module, its folder or file outside `site-packages`."""
        names = self._disk.files(self.folder)
        if not any(name.endswith(".pth") for name in names):
            return {}
        return {k: v for folder in self._metadata for k, v in self._editable(folder).items()}

    @cached_property
    def added(self) -> list[str]:
        """The folders of packages that `.pth` files add: inside this one, or another one."""
        places = [place for name in self._disk.files(self.folder) for place in self._pth(name)]
        return [
            place
            for place in dict.fromkeys(places)
            if place != self.folder
            and (is_within(self.folder, place) or SitePackages(self._disk, place).is_real)
        ]

    @property
    def is_real(self) -> bool:
        return self.folder.endswith(("/site-packages", "/dist-packages")) and bool(self._metadata)

    def _record(self, folder: str) -> list[str]:
        self._disk.never_changes(folder)
        lines = self._disk.manifest(f"{folder}/RECORD").splitlines()
        return [line.partition(",")[0] for line in lines]

    def _places(self, folder: str) -> tuple[str, ...]:
        """Its packages. Several distributions may share a namespace, such as `google`."""
        sources = [p for p in self._record(folder) if p.endswith((".py", ".pyi")) and p[0] != "."]
        packages = {posixpath.dirname(path) for path in sources if "/__init__." in path}
        tops: dict[str, None] = {}
        for steps in (path.split("/") for path in sources):
            holders = ("/".join(steps[:count]) for count in range(1, len(steps)))
            tops[next((each for each in holders if each in packages), "/".join(steps))] = None
        listed = tops or self._disk.manifest(f"{folder}/top_level.txt").split()
        return tuple(f"{self.folder}/{top}" for top in listed if not top.startswith("__editable"))

    def _pth(self, name: str) -> list[str]:
        text = self._disk.manifest(f"{self.folder}/{name}") if name.endswith(".pth") else ""
        lines = [line.strip() for line in text.splitlines() if not re.match(r"#|import\s|$", line)]
        places = [posixpath.join(self.folder, line.replace("\\", "/")) for line in lines]
        return [self._disk.real(place) for place in places if self._disk.is_folder(place)]

    def _editable(self, folder: str) -> dict[str, str]:
        """All of this may be forged, so the project itself has to confirm that it is the one."""
        self._disk.never_changes(folder)
        project = self._project(folder)
        if not project or is_within(self._disk.root, project):
            return {}
        return {
            name: real
            for name, place in self._modules(folder)
            if is_within(project, real := self._disk.real(place))
            and not is_within(self._disk.root, real)
        }

    def _project(self, folder: str) -> str:
        try:
            origin = jsonc.parse(self._disk.manifest(f"{folder}/direct_url.json") or "{}")
        except (ValueError, RecursionError):
            return ""
        url = origin.get("url") if isinstance(origin, dict) else None
        if not isinstance(url, str) or not url.startswith("file:///"):
            return ""
        project = self._disk.real(re.sub(r"^/(?=[A-Za-z]:)", "", unquote(urlparse(url).path)))
        spelled = self._metadata[folder].name.replace("-", "[-_.]+")
        stated = re.compile(rf"""(?i)\bname\s*=\s*["']?{spelled}(?![\w.-])""")
        texts = (self._disk.manifest(f"{project}/{name}") for name in _PROJECT_FILES)
        return project if any(map(stated.search, texts)) else ""

    def _modules(self, folder: str) -> Iterator[tuple[str, str]]:
        disk, own = self._disk, self._metadata[folder].name.replace("-", "_")
        for name in self._record(folder):
            if name.startswith("__editable__") and name.endswith("_finder.py"):
                mapping = "".join(_MAPPING.findall(disk.manifest(f"{self.folder}/{name}")))
                for module, place in _MAPPED.findall(mapping):
                    place = place.replace("\\\\", "/")
                    yield module, place if disk.is_folder(place) else f"{place}.py"
            for place in self._pth(name):
                for inner in disk.folders(place):
                    if inner == own or "__init__.py" in disk.files(f"{place}/{inner}"):
                        yield inner, f"{place}/{inner}"
                if f"{own}.py" in disk.files(place):
                    yield own, f"{place}/{own}.py"


def _requirements(metadata: str) -> list[str]:
    """Less those of extras, which most packages name for their own tests."""
    return re.findall(r"(?m)^Requires-Dist: *([\w.-]+)(?!.*\bextra\b)", metadata)


def _holds(places: tuple[str, ...], path: str) -> bool:
    return any(is_within(place, path) for place in places)
