"""Doubt a move that takes a class out of Spring's sight, or brings one into it.

A scan covers the package of the class that asks for it, and those below. A Spring Boot test looks
for its application the other way: in its own package, and those above.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lodemap_index.model.locations import PossibleUse
from lodemap_index.refactor.moves.java.relocation import Relocation, TopType, is_within
from lodemap_index.refactor.moves.java.source_roots import is_for_tests

_SCANS = (
    "SpringBootApplication",
    "SpringBootConfiguration",
    "EnableAutoConfiguration",
    "ComponentScan",
    "EntityScan",
    "ConfigurationPropertiesScan",
    "EnableJpaRepositories",
    "MapperScan",
)
_SCAN = re.compile(
    rb"@(?:\w+\.)*(?:%b)\b(?!\.|\(\s*(?:(?:value|basePackages)\s*=\s*)?[{\s]*\")"
    % "|".join(_SCANS).encode()
)
"""One that names no packages. Those that do are in `spellings.py`."""
_APPLICATION = re.compile(rb"@(?:\w+\.)*SpringBoot(?:Application|Configuration)\b")
_MARKERS = re.compile(rb"[bB]asePackageClasses\s*=\s*(\{[^}]*\}|[\w.]+)")
_SOUGHT = re.compile(
    rb"@(?:\w+\.)*(?!Context|Enable|Import|WebApp|Mock)"
    rb"(?:\w*(?:Component|Service|Repository|Controller|Advice|Configuration)"
    rb"|ConfigurationProperties|Named|Entity|Embeddable|MappedSuperclass|Converter|Document|Mapper"
    rb"|FeignClient|Web(?:Filter|Servlet|Listener))\b"
)
_BOOT_TEST = re.compile(rb"@(?:\w+\.)*(?:SpringBoot|Web\w+|Data\w+|Jdbc|Json|RestClient)Test\b")
_NAMES_ITS_CLASSES = re.compile(rb"SpringBootTest\s*\([^)]*\bclasses\s*=")
"""Those of `@ContextConfiguration` are mostly a `@TestConfiguration`, which only adds to it."""
_REPOSITORY = re.compile(rb"\bextends\b.*Repository\s*<", re.DOTALL)


class _Scan(NamedTuple):
    scanner: TopType
    anchor: TopType
    """The class from whose package it starts."""
    is_application: bool

    def covers(self, move: Relocation, one: TopType) -> tuple[bool, bool]:
        """Before the move, and after it."""
        return (
            is_within(one.package, self.anchor.package),
            is_within(move.package_after(one), move.package_after(self.anchor)),
        )


def scan_doubts(move: Relocation) -> Iterator[PossibleUse]:
    scans = list(_scans(move)) if move.repackaged else []
    for scan in scans:
        for each in _at_risk(move, scan.anchor):
            was_in, is_in = scan.covers(move, each)
            if was_in == is_in or each == scan.scanner or not _is_sought(move, scan, each):
                continue
            verb = "leaves" if was_in else "enters"
            subject = each if each in move.repackaged else scan.anchor
            why = f"{each.name} {verb} the packages that {scan.scanner.name} scans"
            yield PossibleUse(subject.path, *subject.span, why)


def fragment_doubts(move: Relocation) -> Iterator[PossibleUse]:
    """Spring Data finds the code of a repository, or of its fragment, as `XImpl` beside `X`."""
    for moved in move.repackaged:
        name = moved.name.removesuffix("Impl")
        pair = [move.before(moved.package, each, moved.path) for each in (name, f"{name}Impl")]
        packages = {move.package_after(each) for each in pair if each}
        if len(packages) == 2 and _is_of_a_repository(move, name):
            why = f"Spring Data looks for {name}Impl in the package of {name}"
            yield PossibleUse(moved.path, *moved.span, why)


def _is_of_a_repository(move: Relocation, name: str) -> bool:
    snapshot = move.query.snapshot
    paths = set(snapshot.mentioning(name)).intersection(snapshot.mentioning("data"), move.packages)
    heads = (_heads(move, each) for path in sorted(paths) for each in move.declared_by(path))
    return any(
        _REPOSITORY.search(head) and name.encode() in re.split(rb"\W", head) for head in heads
    )


def _at_risk(move: Relocation, anchor: TopType) -> list[TopType]:
    """The application's own classes first, as a place is listed with its first doubt."""
    homes = {anchor.package, move.package_after(anchor)}
    inner = [
        p for p in list(move.members) if len(homes) > 1 and any(is_within(p, h) for h in homes)
    ]
    types = {*move.repackaged, *(each for package in inner for each in move.all_of(package))}
    return sorted(types, key=lambda each: (is_for_tests(move.old_root(each.path)), each))


def _scans(move: Relocation) -> Iterator[_Scan]:
    snapshot = move.query.snapshot
    paths = {path for word in _SCANS for path in snapshot.mentioning(word) if path in move.packages}
    for scanner in (each for path in sorted(paths) for each in move.declared_by(path)):
        heads = _heads(move, scanner)
        if _SCAN.search(heads):
            yield _Scan(scanner, scanner, bool(_APPLICATION.search(heads)))
            markers = set(re.findall(rb"\w+", b" ".join(_MARKERS.findall(heads))))
            yield from (
                _Scan(scanner, m, False) for m in move.repackaged if m.name.encode() in markers
            )


def _heads(move: Relocation, one: TopType) -> bytes:
    """What stands before the body of a type, and of each that is nested in it."""
    text = move.query.source(one.path).data
    return b"\n".join(text[s.start : s.signature[1]] for s in move.types_in(one))


def _is_sought(move: Relocation, scan: _Scan, one: TopType) -> bool:
    heads = _heads(move, one)
    if _BOOT_TEST.search(heads):
        return scan.is_application and not _NAMES_ITS_CLASSES.search(heads)
    return is_component(move, one)


def is_component(move: Relocation, one: TopType) -> bool:
    """Whether a scan would pick it up."""
    heads = _heads(move, one)
    return bool(_SOUGHT.search(heads) or _REPOSITORY.search(heads))
