"""CSS, SCSS and Less, as an outline of their rules.

This file has its switches and its rules for edits. For its syntax, start with `lowering.py`.
"""

import re

from lodemap_index.languages.rules import SLASHES, STARS, EditRules
from lodemap_index.languages.spec import Language
from lodemap_index.lowering.brackets import unpaired_bracket

_TOKEN = re.compile(
    rb"""\\.|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|url\([^()"'\n]*\)|/\*.*?\*/|(?<!:)//[^\n]*"""
    rb"""|(?P<opener>[(\[{])|(?P<closer>[)\]}])|(?P<unclosed>/\*|["'])""",
    re.DOTALL,
)


def _error_in(text: bytes) -> tuple[int, str] | None:
    return unpaired_bracket(_TOKEN, text)


LANGUAGE = Language(
    name="css",
    package=__name__,
    dialects={"css": (".css",), "scss": (".scss",), "less": (".less",)},
    distributions=("tree-sitter-css",),
    is_program=False,
    edit_rules=EditRules(
        comment_marks=lambda dialect: [STARS] if dialect == "css" else [SLASHES, STARS],
        error_in=_error_in,
    ),
)
