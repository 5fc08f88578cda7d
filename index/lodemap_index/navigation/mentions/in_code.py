"""Judge a name's occurrences in code: in strings, comments, other languages, and between sites."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import DATA_KINDS, FUNCTION_KINDS, WHOLE, Flag
from lodemap_index.model.exprs import Keyword, Member
from lodemap_index.model.facts import Role, Site
from lodemap_index.model.locations import PossibleUse
from lodemap_index.model.regions import Regions, Span
from lodemap_index.navigation.mentions import file_kinds, reasons
from lodemap_index.navigation.mentions.in_text import in_markup, is_part_of_a_path
from lodemap_index.navigation.mentions.library_values import doubt_of
from lodemap_index.navigation.mentions.markup import Markup, markup_of
from lodemap_index.navigation.mentions.sentences import (
    is_in_sentence,
    is_template,
    is_written_as_code,
)
from lodemap_index.navigation.mentions.sought import Sought, Spelling
from lodemap_index.resolve.values import EXTERNAL_VALUES, Decl


class CodeFile:
    def __init__(self, query: Query, path: str, sought: Sought) -> None:
        self._query, self._path, self._sought = query, path, sought
        self._unit, self._text = query.unit(path), query.snapshot.source(path).data
        self._dialect = query.snapshot.entries[path].dialect
        self._is_foreign = self._unit.language is not sought.decl.unit.language

    def unexplained(
        self, spelling: Spelling, within: Regions | None = None
    ) -> Iterator[PossibleUse]:
        names = {spelling.text, self._sought.decl.binding.name}
        sites = {site.end: site for name in names for site in self._unit.facts.sites(name)}
        for start, end in self._sought.places_in(self._text, spelling):
            if within is None or within.around(start):
                site = sites.get(end)
                why = self._of_sites([site], spelling) if site else self._why(start, end, spelling)
                if why:
                    yield PossibleUse(self._path, start, end, why)

    def _why(self, start: int, end: int, spelling: Spelling) -> str:
        facts = self._unit.facts
        if comment := facts.regions("comment").around(start):
            return self._in_comment(start, comment)
        if facts.regions("foreign").around(start):
            return ""
        string = facts.regions("string").around(start)
        if string and (why := self._in_string(start, end, string, spelling)) == "":
            return ""
        # A site may be longer than the word, as the path of an import is.
        if sites := [site for site in facts.sites_at(start) if end <= site.end]:
            return self._of_sites(sites, spelling)
        if string:
            return why
        if facts.regions("markup").around(start) or self._is_outside_scripts(start):
            if not self._sought.is_found_by_name or spelling.form in ("environment", "path"):
                return ""
            return in_markup(self._markup, self._text, start, end, spelling, reasons.TEMPLATE)
        return self._between_sites(start, spelling)

    def _of_sites(self, sites: Iterable[Site], spelling: Spelling) -> str:
        """The resolver has judged those of its own language that have the very name."""
        if not self._is_foreign and spelling.form == "exact":
            doubts = (doubt_of(self._query, self._sought, self._unit, site) for site in sites)
            return next(filter(None, doubts), "")
        if not self._is_foreign and spelling.form in ("kebab", "environment"):
            return ""
        if spelling.form == "path":
            is_key = any(s.role == Role.KEY and not self._is_declared(s) for s in sites)
            return reasons.LONGER_NAME if is_key else ""
        if not any(self._may_cross(site, spelling) for site in sites):
            return ""
        return reasons.OTHER_LANGUAGE if self._is_foreign else reasons.NOT_RESOLVED

    def _is_declared(self, site: Site) -> bool:
        return bool(self._query.resolver.site(self._unit, site).hits)

    def _may_cross(self, site: Site, spelling: Spelling) -> bool:
        """Whether a site of another language, or of another spelling, may lead to the symbol."""
        sought, unit = self._sought, self._unit
        if spelling.form in ("kebab", "environment") or site in unit.facts.sites(WHOLE):
            return False
        if not sought.is_found_by_name and spelling.is_plain:
            return False
        # The two ends of a wire each declare its fields.
        is_mirrored = self._is_foreign and sought.is_data_member
        if site.role == Role.DECLARE:
            declared = Decl(unit, site.node)
            is_field = declared.is_member and declared.binding.kind in DATA_KINDS
            return (is_mirrored and is_field) or bool(declared.binding.flags & Flag.FORWARD)
        resolved = self._query.resolver.site(unit, site)
        if resolved.hits:
            return False
        if not self._is_foreign and spelling.form == "derived":
            is_dynamic = not unit.language.semantics.static_types
            return is_dynamic and isinstance(unit.exprs[site.node], Member | Keyword)
        if not self._is_foreign:
            # Only a getter that nobody declares, as with Lombok; `name` alone is another thing.
            is_call = site.role == Role.CALL and sought.decl.binding.kind in DATA_KINDS
            return is_call and resolved.rest != EXTERNAL_VALUES and not self._has_member(spelling)
        if spelling.is_plain and not resolved.open and not is_mirrored:
            return self._names_the_owner
        return not spelling.is_plain or is_mirrored or self._names_the_owner

    def _has_member(self, spelling: Spelling) -> bool:
        return spelling.text in self._sought.decl.scope.names

    @cached_property
    def _names_the_owner(self) -> bool:
        owner = self._sought.decl.owner
        return owner is None or owner.binding.name.encode() in self._text

    def _in_comment(self, start: int, comment: Span) -> str:
        rules = self._unit.language.mention_rules
        pattern = None if self._is_foreign else rules.code_in_comments(self._dialect)
        if pattern is None or not self._sought.is_wide:
            return ""
        first, last = self._with_neighbours(comment)
        parts = pattern.finditer(self._text[first:last])
        is_code = any(part.start() <= start - first < part.end() for part in parts)
        return rules.comment_reason if is_code else ""

    def _with_neighbours(self, comment: Span) -> Span:
        """Each `///` line is a comment of its own, and an example takes several."""
        first, last = comment
        if not self._text.startswith((b"///", b"//!"), first):
            return comment
        for start, end in self._unit.facts.regions("comment").before(first):
            if self._text[end:first].strip():
                break
            first = start
        run = re.compile(rb"(?:\s*//[/!].*)*").match(self._text, last)
        return first, run.end() if run else last

    def _in_string(self, start: int, end: int, string: Span, spelling: Spelling) -> str:
        sought, text = self._sought, self._text
        if is_part_of_a_path(text, start, end, sought) or self._is_title(start):
            return ""
        is_argument = self._unit.facts.regions("annotation").around(start)
        if not sought.is_found_by_name or spelling.form == "environment":
            return ""
        may_be_code = (is_argument and not spelling.is_plain) or is_template(text, string)
        is_prose = not may_be_code and is_in_sentence(text, start, end, string)
        if is_prose and not self._may_be_printed(end, spelling):
            return ""
        return reasons.ANNOTATION if is_argument else reasons.STRING

    def _may_be_printed(self, end: int, spelling: Spelling) -> bool:
        """A test may expect a message that the program makes from the symbol's own name."""
        sought = self._sought
        if sought.decl.unit.language.semantics.static_types:
            is_shown = sought.decl.binding.kind not in FUNCTION_KINDS
        elif is_written_as_code(self._text, end):
            return True
        else:
            is_shown = True
        is_word = spelling.is_plain and spelling.text.islower() and self._text[end] not in b"'\"`"
        return is_shown and not is_word and is_test_file(self._path)

    def _is_title(self, offset: int) -> bool:
        symbol = self._query.outline(self._path).around(offset)
        return bool(symbol and symbol.kind == "test" and symbol.at - 1 <= offset < symbol.name_end)

    def _is_outside_scripts(self, offset: int) -> bool:
        if not file_kinds.is_markup_with_scripts(self._path):
            return False
        is_front_matter = self._text.startswith(b"---") and offset < self._text.find(b"\n---")
        return not is_front_matter and self._markup.part_at(offset)[0] != "script"

    @cached_property
    def _markup(self) -> Markup:
        return markup_of(self._query.snapshot, self._path)

    def _between_sites(self, start: int, spelling: Spelling) -> str:
        from lodemap_index.syntax.regions import is_keyword  # It loads the grammar.

        if spelling.form not in ("exact", "accessor") or is_keyword(self._dialect, spelling.text):
            return ""
        if self._sought.decl.binding.kind == "module" and not self._is_foreign:
            return ""  # Each step of an import's path is a site of its own.
        if self._is_foreign:
            is_far = spelling.is_plain and not self._sought.is_found_by_name
            return "" if is_far else reasons.OTHER_LANGUAGE
        if self._unit.facts.regions("annotation").around(start):
            return reasons.ANNOTATION
        has_problem = self._query.outline(self._path).problem
        return reasons.SYNTAX_ERROR if has_problem else reasons.NOT_RESOLVED
