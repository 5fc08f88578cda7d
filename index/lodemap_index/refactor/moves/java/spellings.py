"""Find old names outside Java code: in strings, XML, settings, and the JVM's other languages.

One is mended where the index is certain that it names the type. Any other is a doubt.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from lodemap_index.files.is_test import is_test_file
from lodemap_index.languages.java.modules import BUILD_FILES
from lodemap_index.model.facts import Role
from lodemap_index.navigation.mentions import reasons
from lodemap_index.navigation.mentions.file_kinds import DOCUMENT, PROSE, kind_of
from lodemap_index.navigation.references import uses_of
from lodemap_index.refactor.moves.java.relocation import Relocation, TopType, is_within
from lodemap_index.refactor.moves.java.source_roots import is_for_tests, is_resource
from lodemap_index.refactor.moves.java.spring_scans import is_component
from lodemap_index.refactor.moves.java.written_names import WORD, strings_in
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Splice, line_start
from lodemap_index.resolve.values import Decl

_NAME = re.compile(rb"(?!(?<=\\)[nrt])%b(?:[./]%b)+" % (WORD, WORD))
"""The letter of an escape, as in `\\n`, does not start one."""
_LEAD = re.compile(r"(?:\A|[./]|\AL)\Z")
_IMPORT = re.compile(rb"[ \t]*import\s+(?:static\s+)?")
_OTHER_LANGUAGES = (".kt", ".kts", ".scala", ".groovy")
_LOGGING = re.compile(rb"(?i)log(?:ger|ging|4j|back)")
_COMPONENT_SCAN = re.compile(rb"component-scan|ComponentScan|scanBasePackages")
_SUITE = re.compile(rb"(?i)<package\b|SelectPackages|include")
_SITE = re.compile(r"(?:\A|/)src/site/|\Adocs?/")
_COORDINATES = re.compile(rb"groupId>|\bgroup\b")


class Spellings:
    def __init__(self, revision: Revision, move: Relocation) -> None:
        self._revision, self._move, self._query = revision, move, move.query
        self.splices = defaultdict[str, list[Splice]](list)
        self._by_name = defaultdict[str, list[TopType]](list)
        for each in move.repackaged:
            self._by_name[each.name].append(each)
        self._certain: dict[TopType, set[tuple[str, int]]] = {}
        self._first_words = {package.partition(".")[0].encode() for package in move.left if package}
        for path in self._query.in_time(self._suspects()):
            self._search(path)

    def _suspects(self) -> list[str]:
        snapshot = self._query.snapshot
        if not self._move.repackaged:
            return []
        words = {*self._by_name, *(word.decode() for word in self._first_words)}
        code = {path for word in words for path in snapshot.mentioning(word)}
        return sorted(filter(_may_be_read, {*code, *snapshot.not_code}))

    def _search(self, path: str) -> None:
        text = self._query.snapshot.source(path).data
        if any(word in text for word in self._first_words):
            is_java = path.endswith(".java") and not is_resource(path)
            for start, end in strings_in(text) if is_java else [(0, len(text))]:
                for found in _NAME.finditer(text, start, end):
                    if not self._take_type(path, found):
                        self._doubt_package(path, found)
        if path.endswith(_OTHER_LANGUAGES):
            self._doubt_simple_names(path, text)

    def _take_type(self, path: str, found: re.Match[bytes]) -> bool:
        """Whether a name is that of a type which moves, or of something in one."""
        text, spelled = found.string, found[0].decode(errors="replace")
        for each in (
            t for word in re.split(r"[./$]", spelled) for t in self._by_name.get(word, ())
        ):
            whole = re.search(rf"{re.escape(each.qualified)}(?!\w)", spelled.replace("/", "."))
            if not each.package or whole is None or not _LEAD.search(spelled[: whole.start()]):
                continue
            start = found.start() + len(spelled[: whole.start()].encode())
            end, new = start + len(whole[0].encode()), self._move.name_after(each)
            is_dotted = whole.start() == 0 and spelled.startswith(whole[0])
            if is_dotted and self._is_certain(each, path, found):
                self.splices[path].append(Splice(start, end, new.encode()))
            elif not text.startswith(b".java", end):  # Paths are not this mover's to check.
                self._revision.doubt(path, start, end, f"names {each.name} by its old package")
            return True
        return False

    def _is_certain(self, one: TopType, path: str, found: re.Match[bytes]) -> bool:
        if path.endswith(_OTHER_LANGUAGES):
            lead = _IMPORT.fullmatch(
                found.string, line_start(found.string, found.start()), found.start()
            )
            return bool(lead and self._move.package_after(one))
        if one not in self._certain:
            self._certain[one] = set(self._wired_uses(one))
        return any((path, at) in self._certain[one] for at in range(*found.span()))

    def _wired_uses(self, one: TopType) -> Iterator[tuple[str, int]]:
        """With those of the types inside it."""
        for symbol in self._move.types_in(one):
            uses = uses_of(self._query, [Decl(self._query.unit(one.path), symbol.binding)]).certain
            yield from ((use.path, use.start) for use in uses if use.role == Role.WIRING)

    def _doubt_package(self, path: str, found: re.Match[bytes]) -> None:
        """A scan, a pointcut or a filter that took a type in by its package, and would not now."""
        move, text = self._move, found.string
        named = found[0].decode(errors="replace").replace("/", ".")
        if named not in self._outer_packages:
            return
        lead = text[line_start(text, found.start()) : found.start()]
        rest = text[found.end() : found.end() + 3]
        is_flat = rest.startswith((b".*", b"/*")) and not rest.endswith(b"**")
        for each in move.repackaged:
            was_in = each.package == named if is_flat else is_within(each.package, named)
            if not was_in or (not is_flat and is_within(move.package_after(each), named)):
                continue
            if self._may_select(path, lead, named, each):
                why = f"names a package that {each.name} leaves"
                self._revision.doubt(path, *found.span(), why)
                return

    def _may_select(self, path: str, lead: bytes, package: str, one: TopType) -> bool:
        """Whether one type matters to a line that names its package, by how the line starts."""
        move, name, keyword = self._move, posixpath.basename(path), lead.split()[:1]
        if _COORDINATES.search(lead) or (
            path.endswith(_OTHER_LANGUAGES) and keyword == [b"package"]
        ):
            return False
        if name in BUILD_FILES or keyword == [b"import"] or _LOGGING.search(name.encode() + lead):
            return move.is_vacated(package)
        if _COMPONENT_SCAN.search(lead):
            return is_component(move, one)
        if is_for_tests(move.old_root(one.path)) and is_test_file(posixpath.basename(one.path)):
            return bool(_SUITE.search(lead))
        return True

    @cached_property
    def _outer_packages(self) -> set[str]:
        steps = [package.split(".") for package in self._move.left]
        return {".".join(each[:count]) for each in steps for count in range(2, len(each) + 1)}

    def _doubt_simple_names(self, path: str, text: bytes) -> None:
        """Those that the file has from its own package, a star or a list of names."""
        for each in _mentioned(self._move.repackaged, text):
            package, name = re.escape(each.package.encode()), re.escape(each.name.encode())
            sees = rb"(?m)^\s*(?:package\s+%b[ \t;]*$|import\s+%b\.[*_{])" % (package, package)
            is_imported = re.search(rb"(?m)^\s*import\s+[\w.]+\.%b\b" % name, text)
            use = re.search(rb"(?<![\w.])%b\b" % name, text)
            if use and not is_imported and (not package or re.search(sees, text)):
                why = f"{reasons.OTHER_LANGUAGE}, which needs an import of it"
                self._revision.doubt(path, *use.span(), why)


def _mentioned(types: Iterable[TopType], text: bytes) -> list[TopType]:
    return [each for each in types if each.name.encode() in text]


def _may_be_read(path: str) -> bool:
    """By the build or the program. A text among the resources may be a test's expected output."""
    is_prose = kind_of(path) in (PROSE, DOCUMENT) or _SITE.search(path)
    return not is_prose or is_resource(path)
