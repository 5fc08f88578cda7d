"""Which files of a crate hold its `impl` blocks and its macros, found without parsing them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from lodemap_index.languages.installed import Disk
from lodemap_index.languages.rust.standard import PRIMITIVES

_MACRO, _EXPORTED = "!", "!pub"
"""Stand in a key where a trait would."""

_HEAD = re.compile(
    r"\n[ \t]*+(?:(?:unsafe |const )?(impl[<\s][^{;]{1,500})|(#\[[^\n]*macro_export)"
    r"|(?:\w+! *\{ *)?macro_rules! *(\w+)|pub macro (\w+))"
)
_ARGUMENTS = re.compile(r"<[^<>]*>|\([^()]*\)")
_IMPL = re.compile(
    r"impl\s+(?:const\s+)?(?:(?:[\w$]*::)*(\w+)\s+for\s+)?(?:&|'\w+\s|mut\s|dyn\s|\s)*+"
    r"(?:[\w$]*::)*(\w+|\[)"
)


class Contents:
    def __init__(self, disk: Disk, paths: Iterable[str]) -> None:
        self._paths: dict[tuple[str, str], list[str]] = defaultdict(list)
        for path in paths:
            for key in disk.summary(path, _keys):
                self._paths[key].append(path)

    def implementing(self, trait: str, target: str) -> list[str]:
        """With no trait, the files that give a type members of its own; with no type, blankets."""
        return self._paths.get((trait, target), [])

    def defining(self, macro: str) -> list[str]:
        return self._paths.get((_MACRO, macro), [])

    def exporters(self) -> list[str]:
        return [path for key, paths in self._paths.items() if key[0] == _EXPORTED for path in paths]

    def exporting(self, macro: str) -> list[str]:
        return self._paths.get((_EXPORTED, macro), [])


def _keys(text: str) -> tuple[tuple[str, str], ...]:
    found: list[tuple[str, str]] = []
    is_exported = False
    for head, export, by_rules, public in _HEAD.findall(f"\n{text}"):
        if name := by_rules or public:
            found.append((_MACRO, name))
            found += [(_EXPORTED, name)] if is_exported else []
        found += _implemented(head)
        is_exported = bool(export)
    return tuple(dict.fromkeys(found))


def _implemented(head: str) -> Iterator[tuple[str, str]]:
    bare, count = head.replace("->", ""), 1
    while count:
        bare, count = _ARGUMENTS.subn(" ", bare)
    if found := _IMPL.match(bare):
        trait, target = found[1] or "", found[2]
        yield trait, "_Slice" if target == "[" else PRIMITIVES.get(target, target)
        if head.startswith("impl<") and target in re.findall(r"[<,]\s*(\w+)(?=\s*[:,>])", head):
            yield trait, ""
