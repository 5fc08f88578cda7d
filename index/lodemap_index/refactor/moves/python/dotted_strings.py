"""Find the dotted paths in strings and settings that lead into the workspace's modules."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.navigation.mentions.file_kinds import DOCUMENT, PROSE, kind_of
from lodemap_index.refactor.moves.python.import_edits import ImportEdits
from lodemap_index.refactor.moves.python.program import Program
from lodemap_index.refactor.splices import line_end, line_start
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.links import links_between

_LEVEL = rb"(?:DEBUG|INFO|WARNING|ERROR|CRITICAL):"
_WORD = rb"[\w\x80-\xff]+"
_PATH = re.compile(
    rb"%b(?P<logger>[\w.]+)|(?<![\w\x80-\xff./\\-])(?P<path>(?=[^\W\d])%b(?:[.:]%b)*)"
    % (_LEVEL, _WORD, _WORD)
)
"""A log's line, as `assertLogs` gives it, names a module after the level."""
_PATCHING = rb"patch|patch\.dict|patch\.multiple|setattr|delattr"
_PATCHES = re.compile(rb"""\b(?:%b)\(\s*(?:target=)?[rf]?["']\Z""" % _PATCHING)
_IMPORTS = re.compile(
    rb"""\b(?:include\(\s*\(?|import_module\(|import_string\(|importorskip\()\s*["']\Z"""
)
_DOCTEST = re.compile(rb"[ \t]*(?:>>>|\.\.\.) ")
_NEAR = 120

Doubt = Callable[[str, int, int, str], None]


class DottedString(NamedTuple):
    path: str
    start: int
    module: str
    specifier: str
    """The part that names the module."""
    rest: list[str]
    end: int

    @property
    def module_end(self) -> int:
        return self.start + len(self.specifier.encode())


def is_document(path: str) -> bool:
    return kind_of(path) in (DOCUMENT, PROSE) and not path.endswith(".py")


def holding(program: Program, words: Collection[str]) -> list[str]:
    """The files of any kind, but for other languages' code, that may have one of some words."""
    query, code = program.query, Code(program.query)
    snapshot = query.snapshot
    in_code = {path for word in words for path in snapshot.mentioning(word)}
    read = [
        path
        for path in in_code
        if (language := snapshot.language(path)) is PYTHON
        or (language and (not language.is_program or language.name == "shell"))
    ]
    return sorted({*read, *(path for path in snapshot.not_code if code.mentions(path, *words))})


def is_text(program: Program, path: str, offset: int) -> bool:
    """Whether a place is in a string, a doctest, or a file that is not Python."""
    if not program.has(path):
        return True
    file = program.file(path)
    if file.unit.facts.regions("comment").around(offset):
        return bool(_DOCTEST.match(file.text, line_start(file.text, offset)))
    facts = file.unit.facts
    return bool(facts.regions("string").around(offset)) and not facts.sites_at(offset)


def dotted_strings(
    program: Program, words: Collection[str], after: str = ""
) -> Iterator[DottedString]:
    """Those with one of some words, each with the longest start that names a module.

    With `after`, only on the lines where that step comes right before the word.
    """
    wanted = {word.encode() for word in words}
    before = re.escape(after.encode()) + rb"[.:]" if after else b""
    spelled = re.compile(rb"%b(?:%b)(?!\w)" % (before, b"|".join(map(re.escape, wanted))))
    for path in program.query.in_time(holding(program, words)):
        for found in _paths_on_lines_with(spelled, program.query.snapshot.source(path).data):
            part = "logger" if found["logger"] else "path"
            steps, (start, end) = re.split(rb"[.:]", found[part]), found.span(part)
            if wanted.isdisjoint(steps) or not is_text(program, path, start):
                continue
            names = [step.decode(errors="replace") for step in steps]
            for count in range(found[part].partition(b":")[0].count(b".") + 1, 0, -1):
                specifier = ".".join(names[:count])
                if (module := program.find(path, specifier)) is not None:
                    yield DottedString(path, start, module, specifier, names[count:], end)
                    break


def _paths_on_lines_with(pattern: re.Pattern[bytes], text: bytes) -> Iterator[re.Match[bytes]]:
    """Every word is a dotted path, so trying all of a large project's takes seconds."""
    end = -1
    while end < len(text) and (found := pattern.search(text, end + 1)):
        end = line_end(text, found.end())
        yield from _PATH.finditer(text, line_start(text, found.start()), end)


def _follows(program: Program, found: DottedString, pattern: re.Pattern[bytes]) -> bool:
    text = program.query.snapshot.source(found.path).data
    return bool(pattern.search(text, max(0, found.start - _NEAR), found.start))


def is_patched(program: Program, found: DottedString) -> bool:
    return program.has(found.path) and _follows(program, found, _PATCHES)


def is_certain(program: Program, found: DottedString) -> bool:
    """Whether something is known to import it."""
    if is_patched(program, found) or (
        program.has(found.path) and _follows(program, found, _IMPORTS)
    ):
        return True
    links = links_between(Code(program.query), found.path, found.start, found.end)
    meant = [link for link, meaning in links if meaning.is_certain and meaning.decls]
    return bool(meant) and all(link.respell for link in meant)


def respell(edits: ImportEdits, found: DottedString, module: str, doubt: Doubt) -> None:
    specifier = edits.layout.absolute(found.path, module, found.specifier)
    edits.write(found.path, found.start, found.module_end, specifier)
    if found.path.endswith(("pyproject.toml", "setup.cfg", "setup.py")):
        why = "is mended, but an installed copy has the old entry point until it is reinstalled"
        doubt(found.path, found.start, found.module_end, why)


def imports_in_text(program: Program, word: str) -> Iterator[tuple[str, int, int, str]]:
    """Each `from m import word` in a string or a doctest, with the module that it names."""
    pattern = re.compile(rb"\bfrom +([\w.]+) +import +[\w ,(]*?\b(%b)\b" % re.escape(word.encode()))
    for path in program.query.in_time(holding(program, [word])):
        for found in pattern.finditer(program.query.snapshot.source(path).data):
            module = program.find(path, found[1].decode())
            if module is not None and is_text(program, path, found.start(1)):
                yield path, *found.span(2), module
