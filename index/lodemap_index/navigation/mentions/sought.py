"""The spellings that can mean a symbol where no site does, and how far from it they can stand."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import CLASS_KINDS, DATA_KINDS, FUNCTION_KINDS, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.navigation.registration import annotations_of, bases_of, is_test
from lodemap_index.resolve.family import is_constructor
from lodemap_index.resolve.uses import is_reachable
from lodemap_index.resolve.values import Decl

Form = Literal["exact", "accessor", "derived", "kebab", "environment", "path"]
"""A `derived` one is of the language's own `other_spellings`. A `path` is a step of `a__name__in`,
by which Python's libraries name a field of a field, and .NET's a setting in the environment.
"""

_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
_NAME = re.compile(r"(?!\d)[\w$]*[^\W_][\w$]*[?!=]?")
_ACCESSOR = re.compile(r"(?:get|set|is)([A-Z])(\w*)")
_PARTS = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_NOT_NAMED = ("alias", "test", "section", "rule", "type parameter")


@dataclass(frozen=True)
class Spelling:
    text: str
    form: Form

    @property
    def is_plain(self) -> bool:
        """One ordinary word, which may stand anywhere by chance."""
        return self.text.isalpha() and (self.text[1:].islower() or len(self.text) < 3)

    def places_in(self, text: bytes) -> Iterator[tuple[int, int]]:
        """Its whole-word occurrences. `bytes.find` is many times faster than a lookbehind."""
        word, end = self.text.encode(), 0
        while (start := text.find(word, end)) >= 0:
            end = start + len(word)
            before, after = text[max(0, start - 2) : start], text[end : end + 2]
            opens = not before or before[-1] not in _WORD_BYTES or before in (b"\\n", b"\\t")
            opens = opens and not (len(word) == 1 and before.endswith(b"\\"))
            closes = not after or after[0] not in _WORD_BYTES
            if self.form == "path":
                is_step = (opens or before == b"__") and (closes or after == b"__")
                if is_step and not (opens and closes):
                    yield start, end
            elif opens and closes and not self._is_hyphenated(before, after):
                yield start, end

    def _is_hyphenated(self, before: bytes, after: bytes) -> bool:
        """`card-title` is another word than `title`, but `-title` and `--title` are not."""
        is_joined = (before[1:] == b"-" and before[:1].isalnum()) or (
            after[:1] == b"-" and after[1:].isalpha()
        )
        return is_joined and (self.is_plain or self.form == "kebab")


@dataclass(frozen=True)
class Sought:
    decl: Decl
    """The first of `family`, which speaks for all."""
    family: tuple[Decl, ...]
    spellings: tuple[Spelling, ...]
    is_wide: bool
    """Whether text far from its declaration can mean it."""
    is_found_by_name: bool
    may_be_key: bool = False
    """Whether a setting, a flag or a command may bear its name in kebab case. Else only a tag."""

    @property
    def is_data_member(self) -> bool:
        is_data = self.decl.binding.kind in (*DATA_KINDS, "property")
        return self.decl.is_member and (is_data or self.spellings[-1].form == "accessor")

    def places_in(self, text: bytes, spelling: Spelling) -> Iterator[tuple[int, int]]:
        only_tags = spelling.form == "kebab" and not self.may_be_key
        for start, end in spelling.places_in(text):
            if not only_tags or text.endswith((b"<", b"</"), 0, start):
                yield start, end

    @property
    def is_type(self) -> bool:
        return self.decl.binding.kind in (*CLASS_KINDS, "type")


def sought_of(query: Query, family: Collection[Decl]) -> Sought | None:
    """None for what has no name of its own to look for."""
    ours = [decl for decl in family if query.snapshot.find(decl.unit.path)]
    ours.sort(key=lambda decl: (not decl.is_member, decl.unit.path, decl.number))
    if not ours or (decl := ours[0]).binding.kind in _NOT_NAMED:
        return None
    if decl.is_installed and decl.binding.kind in ("module", "parameter"):
        return None
    if is_constructor(decl) and decl.owner is not None:
        return sought_of(query, [decl.owner])
    if decl.binding.kind == "module":
        spellings = _of_module(query, decl.unit.path)
        return Sought(decl, tuple(ours), tuple(spellings), True, True) if spellings else None
    language, binding = decl.unit.language, decl.binding
    written = query.snapshot.source(decl.unit.path).text(binding.at, binding.end)
    name = written.lstrip(language.edit_rules.sigils).strip("\"'")
    if not _NAME.fullmatch(name):
        return None
    is_found = language.mention_rules.is_found_by_name(binding, decl.is_member)
    prefix = language.edit_rules.backing_prefix
    is_prefixed = prefix and written.startswith(prefix)
    spellings = [Spelling(written, "exact")] if is_prefixed else [*_spellings(query, decl, name)]
    is_wide = any(_is_wide(query, each, spellings[0]) for each in ours)
    is_key = binding.kind in (*DATA_KINDS, "parameter") or bool(annotations_of(query, decl))
    return Sought(decl, tuple(ours), tuple(spellings), is_wide, is_found, is_key)


def _of_module(query: Query, path: str) -> list[Spelling]:
    """Settings name a module by its dotted path, and scripts and pages by its file."""
    steps = query.snapshot.module_name(path).split(".")[-2:]
    folder, _, name = path.rpartition("/")
    is_common = name.partition(".")[0] in ("index", "__init__", "mod")
    file = f"{folder.rpartition('/')[2]}/{name}" if folder and is_common else name
    dotted = [".".join(steps)] if steps[1:] else []
    return [Spelling(each, "exact") for each in (*dotted, file)]


def words_of(name: str) -> list[str]:
    return _PARTS.findall(name)


def _spellings(query: Query, decl: Decl, name: str) -> Iterator[Spelling]:
    yield Spelling(name, "exact")
    binding, language, parts = decl.binding, decl.unit.language, words_of(name)
    is_field = decl.is_member and binding.kind in DATA_KINDS
    if parts[1:] and not name.isupper() and not name.startswith("_"):
        yield Spelling("-".join(parts).lower(), "kebab")
        if is_field:
            yield Spelling("_".join(parts).upper(), "environment")
    is_setting = language.mention_rules.binds_settings and (is_field or binding.kind == "property")
    if is_setting or (is_field and language.keyword_arguments and bases_of(query, decl.owner)):
        yield Spelling(name, "path")
    for other in language.mention_rules.other_spellings(name, binding.kind):
        if other != name:
            yield Spelling(other, "kebab" if "-" in other else "derived")
    if not language.mention_rules.has_accessors or not decl.is_member or is_test(query, decl):
        return
    if is_field and not binding.flags & Flag.STATIC:
        for verb in "get", "set", "is":
            yield Spelling(verb + name[:1].upper() + name[1:], "accessor")
    accessor = _ACCESSOR.fullmatch(name) if binding.kind in FUNCTION_KINDS else None
    if accessor and len(binding.params) == int(name.startswith("set")):
        # JavaBeans leaves `URL` as it is.
        first = accessor[1] if accessor[2][:1].isupper() else accessor[1].lower()
        yield Spelling(first + accessor[2], "accessor")


def _is_wide(query: Query, decl: Decl, spelling: Spelling) -> bool:
    """A library that is handed a local function may give it, or its parameters, out by name."""
    if decl.is_installed:
        return True
    if decl.binding.kind == "parameter":
        return not spelling.is_plain and bool(annotations_of(query, decl))
    text = query.snapshot.source(decl.unit.path).data
    props = decl.unit.language.mention_rules.props
    if props and decl.owner is None and props.match(text, decl.binding.end):
        return True
    is_local_symbol = decl.binding.symbol != NONE
    return is_reachable(decl) or (is_local_symbol and bool(annotations_of(query, decl)))
