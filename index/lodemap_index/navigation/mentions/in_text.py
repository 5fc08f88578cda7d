"""Judge a name's occurrences in files that are not code: templates, markup and configuration."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lodemap_index.architecture.model import WIKI_MARK
from lodemap_index.files.text.words import needle
from lodemap_index.model.locations import PossibleUse
from lodemap_index.navigation.mentions import file_kinds
from lodemap_index.navigation.mentions.file_kinds import DOCUMENT, PROSE
from lodemap_index.navigation.mentions.markup import Markup, markup_of
from lodemap_index.navigation.mentions.reasons import (
    CONFIGURATION,
    MARKUP,
    OTHER_LANGUAGE,
    TEMPLATE,
)
from lodemap_index.navigation.mentions.sentences import is_in_sentence
from lodemap_index.navigation.mentions.sought import Sought, Spelling
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.watched_snapshot import WatchedSnapshot

_COMMENT_LINE = re.compile(rb"[ \t]*(?:#(?![{!\w])|//|-- |; |/\*|\* )")
_FILE_AFTER = re.compile(
    rb"\.(?:html?|txt|md|json|ya?ml|toml|xml|s?css|[cm]?[jt]sx?|vue|py|go|java|rb|rs|sql|png|svg)\b"
)
_LONGEST_LINE = 400


def in_text(code: Code, sought: Sought) -> Iterator[PossibleUse]:
    held = defaultdict(list)
    for each in sought.spellings:
        word = f"__{each.text}".encode() if each.form == "path" else needle(each.text)
        for path in code.snapshot.others_having(word):
            held[path].append(each)
    paths = [path for path in sorted(held) if file_kinds.kind_of(path) != PROSE]
    for path in code.query.in_time(paths):
        yield from _found_in(code, path, sought, tuple(held[path]))


@remembered
def _found_in(
    code: Code, path: str, sought: Sought, spellings: tuple[Spelling, ...]
) -> list[PossibleUse]:
    return list(_in_file(code.snapshot, path, sought, spellings))


def _in_file(
    snapshot: WatchedSnapshot, path: str, sought: Sought, spellings: tuple[Spelling, ...]
) -> Iterator[PossibleUse]:
    kind, text = file_kinds.kind_of(path), snapshot.source(path).data
    if text.startswith(WIKI_MARK.encode()):
        return
    for spelling in spellings:
        for start, end in sought.places_in(text, spelling):
            if is_part_of_a_path(text, start, end, sought):
                continue
            if kind == DOCUMENT:
                why = TEMPLATE if markup_of(snapshot, path).is_in_expression(start) else ""
            elif kind in (TEMPLATE, MARKUP):
                why = in_markup(markup_of(snapshot, path), text, start, end, spelling, kind)
            else:
                why = _in_lines(text, start, end, kind, spelling)
            if why and _can_mean(sought, spelling, why, text.endswith(b".", 0, start)):
                yield PossibleUse(path, start, end, why)


def _can_mean(sought: Sought, spelling: Spelling, why: str, is_qualified: bool) -> bool:
    if sought.is_found_by_name:
        return spelling.form != "environment" or why == CONFIGURATION
    # A linker's flag or a generator's settings can name what reflection cannot.
    is_telling = not spelling.is_plain or (is_qualified and not sought.decl.is_member)
    return why in (CONFIGURATION, OTHER_LANGUAGE) and spelling.form == "exact" and is_telling


def is_part_of_a_path(text: bytes, start: int, end: int, sought: Sought) -> bool:
    """A file keeps its name. A URL's steps are taken for classes and their members at most."""
    if sought.decl.binding.kind == "module":
        return False
    is_step = text[start - 1 : start] == b"/" and text[start - 2 : start - 1] != b"<"
    is_step = is_step or (text[end : end + 1] == b"/" and text[end + 1 : end + 2] != b">")
    is_routed = sought.decl.is_member or sought.is_type or sought.decl.binding.kind == "parameter"
    return bool(_FILE_AFTER.match(text, end) and (is_step or text[start - 1] in b"\"'` ")) or (
        is_step and not is_routed and text[start - 1 : start] not in (b".", b":")
    )


def in_markup(
    markup: Markup, text: bytes, start: int, end: int, spelling: Spelling, kind: str
) -> str:
    """The reason to doubt a word of a template or of markup; empty if there is none."""
    part = markup.part_at(start)[0]
    if markup.is_in_expression(start):
        return kind
    if part in ("comment", "ignored"):
        return ""
    is_common = spelling.is_plain or spelling.form == "kebab"
    if part == "script":
        return "" if _is_commented(text, start) else OTHER_LANGUAGE
    if part == "tag":
        is_html = kind == TEMPLATE and is_common and markup.is_htmls_own(start)
        return "" if is_html else MARKUP
    if kind == MARKUP or (markup.has_expressions and not markup.has_tags):
        return _in_lines(text, start, end, kind, spelling)
    if not markup.has_tags:  # In Pug, Haml and their kin, any line may be code.
        return kind
    is_read = markup.is_marked(start) or markup.is_near_a_directive(start, on_its_line=is_common)
    return TEMPLATE if is_read else ""


def _in_lines(text: bytes, start: int, end: int, kind: str, spelling: Spelling) -> str:
    around = max(0, start - _LONGEST_LINE), min(len(text), end + _LONGEST_LINE)
    is_prose = spelling.is_plain and is_in_sentence(text, start, end, around)
    return "" if is_prose or _is_commented(text, start) else kind


def _is_commented(text: bytes, offset: int) -> bool:
    line = text.rfind(b"\n", max(0, offset - _LONGEST_LINE), offset) + 1
    return bool((line or offset <= _LONGEST_LINE) and _COMMENT_LINE.match(text, line, offset))
