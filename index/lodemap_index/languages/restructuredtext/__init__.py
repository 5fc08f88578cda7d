"""reStructuredText, as an outline of its sections.

This file has its switches and its rules for edits. For its syntax, start with `titles.py`.
"""

import re

from lodemap_index.languages.rules import EditRules
from lodemap_index.languages.spec import Language

_TEXT_IN_DOCS = re.compile(r"(?i)(^|/)(docs?|documentation)/.*\.txt\Z")
# Not `#`, with which requirements and build scripts draw lines.
_UNDERLINE = re.compile(rb"\S[ \t\r]*\n([-=~*^])\1{2,}[ \t\r]*$", re.MULTILINE)


def _adopt(path: str, text: bytes) -> str:
    """Sphinx's sources may end in `.txt`."""
    return "rst" if _TEXT_IN_DOCS.search(path) and _UNDERLINE.search(text) else ""


LANGUAGE = Language(
    name="restructuredtext",
    package=__name__,
    dialects={"rst": (".rst",)},
    distributions=(),
    adopt=_adopt,
    is_program=False,
    is_prose=True,
    edit_rules=EditRules(comment_marks=lambda dialect: [("..", "")], accepts_any_text=True),
)
