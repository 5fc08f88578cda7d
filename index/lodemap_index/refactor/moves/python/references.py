"""Find where other code looks a name up in a module."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.model.facts import Role
from lodemap_index.refactor.moves.python import dotted_strings
from lodemap_index.refactor.moves.python.dotted_strings import DottedString
from lodemap_index.refactor.moves.python.paths import is_package_file, module_word
from lodemap_index.refactor.moves.python.program import Chain, Import, Program, PythonFile

_BY_NAME = re.compile(rb"\b(?:(object|setattr|delattr|spy)|getattr|hasattr)\(\s*\Z")
_NAMED = re.compile(rb"""\s*,\s*["'](\w+)["']""")
_NEAR = 120


class Access(NamedTuple):
    """`module.name`, or the two as arguments, as in `patch.object(module, "name")`."""

    file: PythonFile
    chain: Chain
    last: int
    """Which of the chain's words ends the module."""
    is_attribute: bool
    rebinds: bool

    @property
    def module_span(self) -> tuple[int, int]:
        return self.chain.start, self.chain.ends[self.last]


def name_after(file: PythonFile, chain: Chain) -> str:
    """The attribute that a call is given beside a module."""
    found = _NAMED.match(file.text, chain.ends[-1])
    is_call = _BY_NAME.search(file.text, max(0, chain.start - _NEAR), chain.start)
    return found[1].decode() if found and is_call else ""


def importers(owner: PythonFile, name: str) -> Iterator[tuple[PythonFile, Import]]:
    for file in near(owner.program, owner.path, name):
        if any(site.role == Role.IMPORT for site in file.unit.facts.sites(name)):
            for each in file.imports:
                if each.name.name == name and file.source_of(each) == owner.path:
                    yield file, each


def accesses(owner: PythonFile, name: str) -> Iterator[Access]:
    spelled = re.compile(rb"""[."']\s*%b\b""" % re.escape(name.encode()))
    is_own = any(binding.kind != "alias" for binding in owner.bindings(name))
    # What a module merely imports is mentioned everywhere, and hardly reached through an alias.
    program = owner.program
    for file in program.mentioning(name) if is_own else near(program, owner.path, name):
        for chain in file.chains if spelled.search(file.text) else ():
            if owner.path not in chain.modules:
                continue
            last = chain.modules.index(owner.path)
            if chain.words[last + 1 : last + 2] == [name]:
                sites = file.unit.facts.sites_at(chain.ends[last + 1] - 1)
                yield Access(file, chain, last, True, any(s.role == Role.WRITE for s in sites))
            elif len(chain.words) == last + 1 and name_after(file, chain) == name:
                call = _BY_NAME.search(file.text, max(0, chain.start - _NEAR), chain.start)
                yield Access(file, chain, last, False, bool(call and call[1]))


def strings(owner: PythonFile, name: str) -> Iterator[DottedString]:
    for each in dotted_strings.dotted_strings(owner.program, [name], module_word(owner.path)):
        is_its = each.module == owner.path and each.rest[:1] == [name]
        if is_its and not dotted_strings.is_document(each.path):
            yield each


def near(program: Program, module: str, word: str = "") -> Iterator[PythonFile]:
    """The files that may import a module, and have a word. `from . import x` names no package."""
    query = program.query
    paths = set(query.mentioning(module_word(module), PYTHON))
    if is_package_file(module):
        folder = module.rpartition("__init__")[0]
        paths.update(p for p in query.snapshot.code if p.startswith(folder) and program.has(p))
    if word:
        paths.intersection_update(query.mentioning(word, PYTHON))
    return map(program.file, query.each(sorted(paths)))


def is_imported(program: Program, module: str) -> bool:
    return is_package_file(module) or any(
        module in (file.source_of(each), file.module_of(each))
        for file in near(program, module)
        for each in file.imports
    )


def star_importers(owner: PythonFile) -> Iterator[tuple[PythonFile, Import]]:
    for file in near(owner.program, owner.path):
        for each in file.imports if file.unit.scopes[0].stars else ():
            if each.is_star and file.source_of(each) == owner.path:
                yield file, each


def star_users(
    owner: PythonFile, name: str, seen: frozenset[str] = frozenset()
) -> Iterator[tuple[PythonFile, Import]]:
    """Those that take a name by a star, and use it or pass it on to one that does."""
    for file, star in star_importers(owner) if owner.exports(name) else ():
        if file.path in seen or file.bindings(name):
            continue
        if file.uses(name) or is_wanted_outside(file, name, seen | {owner.path}):
            yield file, star


def is_wanted_outside(owner: PythonFile, name: str, seen: frozenset[str] = frozenset()) -> bool:
    searches = importers(owner, name), accesses(owner, name), strings(owner, name)
    return any(any(each) for each in (*searches, star_users(owner, name, seen)))
