"""Mend the specifiers and paths of and in files that move."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from lodemap_index.languages.typescript import LANGUAGE
from lodemap_index.languages.typescript.file_lookup import without_suffix
from lodemap_index.languages.typescript.specifiers import is_path
from lodemap_index.lowering.manifests import join
from lodemap_index.refactor.edit_targets import check_is_complete
from lodemap_index.refactor.moves.typescript import file_doubts
from lodemap_index.refactor.moves.typescript.layout import (
    Layout,
    Relocation,
    relative,
    written_like,
)
from lodemap_index.refactor.moves.typescript.literals import (
    STYLE_SHEETS,
    Kind,
    Literal,
    fixed_folders,
    is_real,
    literals_in,
)
from lodemap_index.refactor.moves.typescript.manifests import mended_manifests
from lodemap_index.refactor.moves.typescript.spelling import Model, spelled, stem_and_ending
from lodemap_index.refactor.moves.typescript.surroundings import glob_matches
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Splice, applied

_LISTS_FOLDERS = re.compile(rb"\breaddir|\bopendir|[aA]uto[lL]oad|\brequire(?:All|Dir)")


def mend_for_files(revision: Revision, paths: Mapping[str, str]) -> None:
    _FileMove(revision, paths).mend()


def moved_place(literal: Literal, path: str, new_path: str, to: Callable[[str], str]) -> str | None:
    """A path, or a pattern's fixed folders, as a file must now spell it; None if as before."""
    is_pattern = literal.kind is Kind.PATTERN
    written = fixed_folders(literal.text) if is_pattern else without_suffix(literal.text)[0]
    place, folder = to(join(posixpath.dirname(path), written)), posixpath.dirname(new_path)
    if place == join(folder, written):
        return None
    suffix = "" if is_pattern else literal.text[len(written) :]
    new = written_like(
        written if literal.kind is Kind.PLACE else f"./{written}", relative(folder, place)
    )
    return new.replace("/", literal.separator) + suffix


class _FileMove:
    def __init__(self, revision: Revision, paths: Mapping[str, str]) -> None:
        self._revision, self._overlay, self._query = revision, revision.overlay, revision.query
        self._before = Layout(self._query.snapshot, {}, created=paths)
        self._to = Relocation(self._before, paths)
        self._splices = defaultdict[str, list[Splice]](list)
        self._last_steps = {
            stem_and_ending(step)[0]
            for path in (*paths, *paths.values())
            for step in path.split("/")
        } | {"", ".", ".."}

    def mend(self) -> None:
        literals = list(self._literals())
        check_is_complete(self._query)
        self._splices |= mended_manifests(self._before, self._to)
        for path, literal in literals:
            if literal.kind in (Kind.PLACE, Kind.PATTERN):
                self._mend_place(path, literal)
        # The places include the targets of aliases, on which the specifiers then depend.
        texts = {p: applied(sorted(s), self._revision.text(p)) for p, s in self._splices.items()}
        after = Layout(self._query.snapshot, self._to.files, texts)
        for path, literal in literals:
            if literal.kind in (Kind.MODULE, Kind.MOCK):
                self._mend_specifier(after, path, literal)
            elif literal.kind is Kind.OTHER:
                self._check_other(after, path, literal)
        file_doubts.note_doubts(self._revision, self._before, after, self._to)
        self._revision.splice(self._splices)

    def _literals(self) -> Iterator[tuple[str, Literal]]:
        snapshot = self._query.snapshot
        sheets = [path for path in snapshot.ordered if path.endswith(STYLE_SHEETS)]
        for path in self._query.in_time([*snapshot.files(LANGUAGE), *sheets]):
            yield from ((path, each) for each in literals_in(path, snapshot.source(path).data))

    def _put(self, path: str, literal: Literal, new: str | None) -> None:
        if new is not None and is_real(self._overlay, path, literal):
            quote = self._revision.text(path)[literal.start - 1 : literal.start]
            escaped = new.encode()
            if literal.separator == "/" and quote in b"\"'`":
                escaped = escaped.replace(quote, b"\\" + quote)
            self._splices[path].append(Splice(literal.start, literal.end, escaped))

    def _doubt(self, path: str, literal: Literal, why: str) -> None:
        if is_real(self._overlay, path, literal):
            self._revision.doubt(path, literal.start, literal.end, why)

    def _mend_place(self, path: str, literal: Literal) -> None:
        to, folder = self._to, posixpath.dirname(path)
        if literal.kind is Kind.PLACE:
            self._put(path, literal, moved_place(literal, path, to(path), to))
            place = join(folder, literal.text)
            if place in self._before.folders and _LISTS_FOLDERS.search(self._revision.text(path)):
                self._check_matches(path, literal, place, "*.*")
        elif is_path(literal.text):
            new = moved_place(literal, path, to(path), to)
            self._put(path, literal, new)
            fixed = fixed_folders(literal.text)
            self._check_matches(path, literal, join(folder, fixed), literal.text[len(fixed) :])
            if new is not None and b"glob" in self._revision.text(path)[: literal.start][-40:]:
                self._doubt(path, literal, "the keys of what it finds change")
        elif fixed := fixed_folders(literal.text):
            for place in self._folders_behind(path, fixed):
                self._check_matches(path, literal, place, literal.text[len(fixed) :], is_fixed=True)

    def _folders_behind(self, path: str, aliased: str) -> set[str]:
        """The folder that an alias leads to, as far as the files that move tell."""
        found = set()
        for old in self._to.files:
            steps = old.split("/")
            for first in range(len(steps)):
                rest = "/".join(steps[first:])
                is_from_root = aliased.startswith("/") and f"/{old}".endswith(aliased + rest)
                if is_from_root or self._before.lookup.file(path, aliased + rest) == old:
                    found.add("/".join(steps[:first]))
        return found

    def _check_matches(
        self, path: str, literal: Literal, folder: str, glob: str, is_fixed: bool = False
    ) -> None:
        def name_under(home: str, file: str) -> str | None:
            name = relative(home, file)
            fits = glob_matches(glob, name) or glob_matches(glob, stem_and_ending(name)[0])
            return name if fits and not name.startswith("../") else None

        new_folder = folder if is_fixed else self._to(folder)
        for old, new in self._to.files.items():
            if (was := name_under(folder, old)) != name_under(new_folder, new):
                self._doubt(path, literal, f"may load {old}" if was else f"may now load {new}")
                return

    def _mend_specifier(self, after: Layout, path: str, literal: Literal) -> None:
        to, written = self._to, literal.text
        last_step = stem_and_ending(posixpath.basename(without_suffix(written)[0]))[0]
        if is_path(written) and path not in to.files and last_step not in self._last_steps:
            return
        target = self._before.lookup.file(path, written)
        if not target:
            # It may name a generated file, unless it is already spelled for the new place.
            if is_path(written) and not after.lookup.file(to(path), written):
                self._put(path, literal, moved_place(literal, path, to(path), to))
            return
        new_path, new_target = to(path), to(target)
        keeps_ending = stem_and_ending(target)[1] == stem_and_ending(new_target)[1]
        if keeps_ending and after.lookup.file(new_path, written) == new_target:
            return
        if self._is_published(path, written, target):
            return
        new = spelled(after.lookup, new_path, new_target, Model(written, target))
        self._put(path, literal, new)
        if after.lookup.file(new_path, new) != new_target:
            self._doubt(path, literal, f"may lead to another file than {new_target}")

    def _is_published(self, path: str, written: str, target: str) -> bool:
        """Whether it names a package's entry point, which is then the one place to mend."""
        lookup = self._before.lookup
        home = lookup.package_of(target)
        name = lookup.manifest(home).get("name")
        return (
            f"{written}/".startswith(f"{name}/")
            and any("*" not in entry for entry in lookup.entries_naming(target))
            and not any(options.aliases(written) for options in lookup.options_of(path))
        )

    def _check_other(self, after: Layout, path: str, literal: Literal) -> None:
        target = self._before.lookup.file(path, literal.text)
        if target and after.lookup.file(self._to(path), literal.text) != self._to(target):
            self._doubt(path, literal, f"may be the path of {target}")
