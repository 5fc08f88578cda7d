"""Where a CMake project is built: in the user's own build folder, or else in lodemap's cache."""

import glob
import hashlib
import os
import platform
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.runners.runner import decoded

_Preset = dict[str, Any]

_PLACES = "", "*", "[bB]uild*/*", "out/*", "out/build/*", ".build", "_build/*", "build/*/*"
_PRESET_FILES = "CMakeUserPresets.json", "CMakePresets.json"
_USUAL = "default", "dev", "debug"


@dataclass(frozen=True)
class BuildFolder:
    path: str
    commands: list[list[str]]
    """Those that bring it up to date."""
    configuration: str
    test_preset: str
    is_own: bool
    """Whether it is lodemap's."""
    notes: list[str]

    def test_options(self) -> list[str]:
        """For ctest, once the folder is configured."""
        if self.test_preset:
            return ["--preset", self.test_preset]
        return ["--test-dir", _tests_in(self.path) or self.path, "-C", self.configuration]


def build_folder(directory: ProjectDir) -> BuildFolder:
    presets = _Presets(directory)
    if (path := _existing(directory, presets)) is not None:
        configuration, test = _configuration(path), presets.test_for(path)
        commands = [_build(path, configuration)]
        return BuildFolder(path, commands, configuration, test, False, presets.notes)
    preset = presets.usual()
    name = hashlib.sha256(f"{directory.project.folder}\0{preset}".encode()).hexdigest()[:8]
    path = os.path.join(directory.cache or directory.scratch, name)
    configure = ["cmake", "-S", ".", "-B", path, *([f"--preset={preset}"] if preset else [])]
    configuration = _configuration(path)
    commands = [configure, _build(path, configuration)]
    return BuildFolder(path, commands, configuration, "", True, presets.notes)


def _tests_in(path: str) -> str:
    """ctest sees no tests from above the folder that calls `enable_testing()`."""
    for place in "", "[tT]est*":
        files = glob.glob(os.path.join(place, "CTestTestfile.cmake"), root_dir=path)
        if len(files) == 1:
            return os.path.dirname(os.path.join(path, files[0]))
    return ""


def _build(path: str, configuration: str) -> list[str]:
    # With no number, make would start every job at once.
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
    return ["cmake", "--build", path, "--config", configuration, "--parallel", jobs]


def _cached(path: str, name: str) -> str:
    try:
        text = Path(path, "CMakeCache.txt").read_text("utf-8", "replace")
    except OSError:
        return ""
    return found[1] if (found := re.search(rf"(?m)^{name}:\w+=(.*)$", text)) else ""


def _configuration(path: str) -> str:
    """Visual Studio's and Xcode's folders hold several."""
    several = _cached(path, "CMAKE_CONFIGURATION_TYPES").split(";")
    return _cached(path, "CMAKE_BUILD_TYPE") or several[0] or "Debug"


def _is_same(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):
        return False


def _existing(directory: ProjectDir, presets: "_Presets") -> str | None:
    """Of the folders configured from these sources, one with tests; of those, the last used."""
    top = glob.escape(directory.folder)
    caches = (c for place in _PLACES for c in glob.glob(os.path.join(top, place, "CMakeCache.txt")))
    named = [
        path
        for path in presets.folders.values()
        if directory.is_trusted or path.startswith(directory.root + os.sep)
    ]
    folders = [
        os.path.normpath(path)
        for path in (*map(os.path.dirname, caches), *named)
        if _is_same(_cached(path, "CMAKE_HOME_DIRECTORY"), directory.folder)
        # It is written last, so a folder whose configuration failed has none.
        and os.path.exists(os.path.join(path, "cmake_install.cmake"))
    ]

    def rank(path: str) -> tuple[bool, float, str]:
        marks = [Path(path, name) for name in ("CMakeCache.txt", ".ninja_log", "CMakeFiles")]
        used = max(mark.stat().st_mtime for mark in marks if mark.exists())
        return bool(_tests_in(path)), used, path

    best = max(folders, key=rank, default=None)
    has_tests = best is not None and rank(best)[0]
    return best if has_tests or not directory.project.has_tests else None


class _Presets:
    def __init__(self, directory: ProjectDir) -> None:
        self._directory = directory
        self.notes: list[str] = []
        files = list(self._files([os.path.join(directory.folder, n) for n in _PRESET_FILES]))
        self._configure, self._test = (
            _usable(files, key) for key in ("configurePresets", "testPresets")
        )
        self.folders = {
            name: os.path.normpath(os.path.join(directory.folder, self._expanded(folder, name)))
            for name, preset in self._configure.items()
            if isinstance(folder := preset.get("binaryDir"), str)
        }

    def test_for(self, path: str) -> str:
        """The test preset of a build folder."""
        fitting = [
            name
            for name, preset in self._test.items()
            if _is_same(self.folders.get(str(preset.get("configurePreset")), ""), path)
        ]
        return next(iter(fitting), "")

    def usual(self) -> str:
        """A configure preset that is for everyday use. Others may be for another machine."""
        tested = [str(preset.get("configurePreset")) for preset in self._test.values()]
        here = [name for name, preset in self._configure.items() if _holds(preset.get("condition"))]
        names = [*_USUAL, *tested, *(here if len(here) == 1 else [])]
        return next((name for name in names if name in here), "")

    def _files(self, paths: list[str]) -> Iterator[dict[str, Any]]:
        for path in paths:
            try:
                table = decoded(Path(path).read_bytes(), dict[str, Any])
            except (OSError, ValueError):
                continue
            if table is None:
                self.notes.append(
                    f"{self._directory.relative(path)} is not JSON, so it is not used"
                )
                continue
            yield table
            included = table.get("include")
            for name in included if isinstance(included, list) else ():
                inner = os.path.normpath(os.path.join(os.path.dirname(path), str(name)))
                if inner not in paths and inner.startswith(self._directory.root + os.sep):
                    paths.append(inner)

    def _expanded(self, text: str, name: str) -> str:
        folder = self._directory.folder
        values = {
            "sourceDir": folder,
            "sourceParentDir": os.path.dirname(folder),
            "sourceDirName": os.path.basename(folder),
            "presetName": name,
            "hostSystemName": platform.system(),
        }
        return re.sub(r"\$\{(\w+)\}", lambda macro: values.get(macro[1], macro[0]), text)


def _usable(files: list[dict[str, Any]], key: str) -> dict[str, _Preset]:
    """The presets of a kind that are not hidden, each with what it inherits."""
    lists = [table[key] for table in files if isinstance(table.get(key), list)]
    every = {str(p.get("name")): p for listed in lists for p in listed if _is_preset(p)}

    def whole(name: str) -> _Preset:
        found: _Preset = {}
        pending, seen = [name], set()
        while pending:
            if (name := str(pending.pop(0))) in every and name not in seen:
                seen.add(name)
                found = every[name] | found
                parents = every[name].get("inherits", [])
                pending[:0] = parents if isinstance(parents, list) else [parents]
        return found

    return {n: whole(n) for n, preset in every.items() if not preset.get("hidden") and n[:1] != "-"}


def _is_preset(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("name"), str)


def _holds(condition: object) -> bool:
    """Only the usual condition, on the system's name, is understood."""
    if not isinstance(condition, dict):
        return condition is not False
    sides = {
        str(condition.get(side)).replace("${hostSystemName}", platform.system())
        for side in ("lhs", "rhs")
    }
    return condition.get("type") == ("equals" if len(sides) == 1 else "notEquals")
