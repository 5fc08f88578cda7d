"""What may break when a file moves, although every import of it and in it is mended."""

import posixpath
import re
from collections.abc import Iterator

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.languages.typescript import LANGUAGE
from lodemap_index.lowering.manifests import join
from lodemap_index.refactor.moves.typescript.layout import Layout, Relocation
from lodemap_index.refactor.moves.typescript.literals import Kind, literals_in
from lodemap_index.refactor.moves.typescript.spelling import stem_and_ending
from lodemap_index.refactor.moves.typescript.surroundings import Projects, finder_of
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import line_start

_OWN_PLACE = re.compile(
    rb"\b(?:__dirname|__filename|import\.meta\.(?:url|dirname|filename))\b"
    rb"|(?<![\w$.])(?:require|import)\((?=\s*[\w$][\w$.\[\]]*\s*\))"
)
_ONLY_NAMES_IT = re.compile(rb"\b(?:const|let|var)\s+__(?:dir|file)name\b|createRequire\(")
_COMPANIONS = (
    "__snapshots__/{}.snap",
    "snapshots/{}.snap",
    "{}.snap",
    "{}.snapshot",
    "__mocks__/{}",
)
_PLATFORMS = ("ios", "android", "native", "web", "windows", "macos")
_TEST_NAME = re.compile(r"[._-](?:test|spec|cy|e2e|stories)(?=[.-])")


def uses_of_own_place(overlay: Overlay, path: str) -> Iterator[tuple[int, int]]:
    """Where code depends on the place of its file, other than by a path that can be mended."""
    text = overlay.query.source(path).data
    mendable = [each for each in literals_in(path, text) if each.kind in (Kind.PLACE, Kind.PATTERN)]
    for found in _OWN_PLACE.finditer(text):
        start, end = found.span()
        gaps = [text[end : e.start] if end < e.start else text[e.end : start] for e in mendable]
        is_mended = any(gap and not gap.strip(b" \t\n,+\"'`/") for gap in gaps)
        line = text[line_start(text, start) : end]
        if is_mended or (found[0].startswith((b"__", b"import.")) and _ONLY_NAMES_IT.search(line)):
            continue
        node = overlay.syntax(path, text).root.descendant_for_byte_range(start, start + 1)
        if node is not None and node.type in ("identifier", "import"):
            yield start, end


def note_doubts(revision: Revision, before: Layout, after: Layout, to: Relocation) -> None:
    """Each cause is noted once, at the first file that has it."""
    snapshot, noted = revision.query.snapshot, set()
    scripts, projects = snapshot.files(LANGUAGE), (Projects(before.lookup), Projects(after.lookup))
    for old in sorted(to.files.keys() & snapshot.entries.keys()):
        causes = list(_finders(before, after, old, to(old)))
        if old in scripts:
            causes += _leavings(before, after, to, projects, old)
            causes += _runners(revision.query, before, after, old, to(old))
            causes += _companions(before, after, to, old)
            _note_entry_points(revision, before, after, old, to(old))
        for why in causes:
            if why not in noted:
                noted.add(why)
                revision.doubt(old, 0, 0, why)
        if old in scripts and to.changes_folder(old):
            for start, end in uses_of_own_place(revision.overlay, old):
                revision.doubt(old, start, end, "may depend on the file's place")


def _finders(before: Layout, after: Layout, old: str, new: str) -> Iterator[str]:
    was, now = finder_of(before.lookup, old), finder_of(after.lookup, new)
    places = [each and stem_and_ending(each[1])[0].removesuffix("/index") for each in (was, now)]
    if places[0] != places[1] and (finder := was or now):
        yield f"{finder[0]} finds such a file by its place"


def _runners(query: Query, before: Layout, after: Layout, old: str, new: str) -> Iterator[str]:
    """Their settings are not read, but they seldom tell apart the folders below the first."""

    def first_folder(layout: Layout, path: str) -> str:
        inner = path.removeprefix(layout.lookup.package_of(path)).lstrip("/")
        return posixpath.dirname(inner).partition("/")[0]

    stays = is_test_file(new) and first_folder(before, old) == first_folder(after, new)
    if _TEST_NAME.findall(old) != _TEST_NAME.findall(new):
        yield "a test runner finds such a file by its name"
    elif (
        is_test_file(old)
        and not stays
        and any(s.kind == "test" for s in query.outline(old).symbols)
    ):
        yield "its tests may no longer be found"


def _leavings(
    before: Layout, after: Layout, to: Relocation, projects: tuple[Projects, Projects], old: str
) -> Iterator[str]:
    new = to(old)
    manifest = join(before.lookup.package_of(old), "package.json")
    if to(manifest) != join(after.lookup.package_of(new), "package.json"):
        yield f"leaves the package of {manifest}, with its dependencies and settings"
    elif left := [c for c in projects[0].having(old) if not projects[1].has(to(c), new)]:
        yield f"is no longer among the inputs of {left[0]}"
    endings = [stem_and_ending(path)[1] for path in (old, new)]
    if endings[0] != endings[1] and endings not in ([".ts", ".tsx"], [".js", ".jsx"]):
        yield f"is no longer read as a {endings[0]} file"


def _companions(before: Layout, after: Layout, to: Relocation, old: str) -> Iterator[str]:
    """The files that belong to it by their names, and do not go along."""
    for was, needed in zip(_belonging(old), _belonging(to(old)), strict=True):
        if was != old and was in before.paths and needed not in after.paths:
            yield f"{was} belongs to it by name, and has to become {needed}"


def _belonging(path: str) -> list[str]:
    folder, name = posixpath.split(path)
    return [*(join(folder, each.format(name)) for each in _COMPANIONS), *_variants(path)]


def twins_of(path: str) -> list[str]:
    """The files that some tool would take in place of one: its types, or another platform's."""
    return [each for each in dict.fromkeys(_variants(path)) if each != path]


def _variants(path: str) -> list[str]:
    stem, ending = stem_and_ending(path)
    stem = re.sub(rf"\.(?:{'|'.join(_PLATFORMS)})\Z", "", stem)
    return [
        *(stem + each for each in (".d.ts", ".d.mts", ".d.cts", ".js", ".mjs", ".cjs", ending)),
        *(f"{stem}.{platform}{ending}" for platform in _PLATFORMS),
    ]


def _note_entry_points(
    revision: Revision, before: Layout, after: Layout, old: str, new: str
) -> None:
    """Those that name a built file. The others have been mended."""
    entries = before.lookup.entries_naming(old)
    manifest = join(before.lookup.package_of(old), "package.json")
    kept = after.lookup.entries_naming(new)
    is_lost = len(kept) < len(entries) or (
        any("*" in entry for entry in entries)
        and old.removeprefix(before.lookup.package_of(old))
        != new.removeprefix(after.lookup.package_of(new))
    )
    if is_lost and manifest in revision.query.snapshot.entries:
        entry = next((each for each in entries if each not in kept), entries[0]).encode()
        at = max(0, revision.text(manifest).find(b'"%b"' % entry))
        revision.doubt(manifest, at, at + 1, f"an entry point comes from {old}")
