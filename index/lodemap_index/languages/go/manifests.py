"""Read go.mod and go.work, which share one syntax."""

import posixpath
import re
from dataclasses import dataclass, field

from lodemap_index.lowering.manifests import join

NAMES = ("go.mod", "go.work")

_WORD = re.compile(r'//.*|"([^"]*)"|`([^`]*)`|(=>|[()]|(?:(?!//|=>)[^\s()])+)')
_RELATIVE = re.compile(r"\.\.?($|[/\\])")


@dataclass
class GoManifest:
    module: str = ""
    releases: list[str] = field(default_factory=list)
    """Those of Go that it asks for."""
    required: dict[str, str] = field(default_factory=dict)
    """Each module with its version."""
    indirect: set[str] = field(default_factory=set)
    replacements: dict[tuple[str, str], tuple[str, str]] = field(default_factory=dict)
    """From a module and a version, if any, to a module and a version or to a folder, as written."""
    replaced: list[tuple[str, str]] = field(default_factory=list)
    """The modules that a folder stands in for, each with that folder."""
    redirected: list[tuple[str, str]] = field(default_factory=list)
    """Those that another module or an absolute path stands in for, each with that."""
    members: list[str] = field(default_factory=list)
    """The folders of a workspace's modules, as written."""
    problem: str = ""
    """The first fault. The other lines are read all the same."""


def parse(path: str, text: str) -> GoManifest:
    folder, _, name = path.rpartition("/")
    manifest, block, is_empty = GoManifest(), "", True
    for number, line in enumerate(text.split("\n"), 1):
        words = [word for groups in _WORD.findall(line) if (word := "".join(groups))]
        is_empty = is_empty and not words
        if not words or words[1:] == ["(", ")"]:
            continue
        if block and words == [")"]:
            block = ""
        elif words[1:] == ["("] and not block:
            block = words[0]
        elif not _take(manifest, folder, [block, *words] if block else words):
            manifest.problem = manifest.problem or f"line {number} is malformed"
        elif "// indirect" in line:
            manifest.indirect.update(words[-2:-1])
    if block:
        manifest.problem = manifest.problem or "a block is not closed"
    # An empty go.mod is the usual way to keep a folder out of the module around it.
    if name == "go.mod" and not manifest.module and not is_empty:
        manifest.problem = manifest.problem or "it names no module"
    return manifest


def beside(manifest: str, place: str) -> str:
    """The absolute path of a place that the manifest at an absolute path names."""
    place = place.replace("\\", "/")
    folder = "" if place[1:3] == ":/" else posixpath.dirname(manifest)
    return posixpath.normpath(posixpath.join(folder, place))


def _take(manifest: GoManifest, folder: str, words: list[str]) -> bool:
    """Whether a directive is well formed. One that is not known may be a newer Go's."""
    match words:
        case ["module", name]:
            manifest.module = name
        case ["require", name, version] if version != "(":
            manifest.required[name] = version
        case ["go" | "toolchain", release]:
            manifest.releases.append(release)
        case ["use", place]:
            manifest.members.append(place)
        case ["replace", name, "=>", place, *_] | ["replace", name, _, "=>", place, *_]:
            old, new = words[2 : words.index("=>")], words[words.index("=>") + 2 :]
            manifest.replacements[name, "".join(old)] = place, "".join(new)
            if _RELATIVE.match(place):
                manifest.replaced.append((name, join(folder, place)))
            elif place != name:
                manifest.redirected.append((name, place.replace("\\", "/").rstrip("/")))
        case _:
            return words[0].isalpha() and words[0] not in ("module", "require", "use", "replace")
    return True
