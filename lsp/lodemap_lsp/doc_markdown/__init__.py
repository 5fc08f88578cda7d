"""Turn a doc comment or a docstring into Markdown that is readable, and safe to show.

Nothing of a doc is passed through. It is read into paragraphs, lists, code and links, and
`writing.py` writes those anew, so a stranger's doc cannot become HTML, an image or a command's
link. `styles.py` says how each language writes docs. `blocks.py` and `inline.py` read what they
share; `docstrings.py`, `tags.py` and `markup.py` read reST, `@param` and HTML.
"""

import re

from lodemap_lsp.doc_markdown import docstrings, markup, tags
from lodemap_lsp.doc_markdown.blocks import Reader
from lodemap_lsp.doc_markdown.styles import style_of

_LONGEST = 20_000
"""Bounds the time that the patterns can take."""


def to_markdown(doc: str, dialect: str) -> str:
    return _read(doc, dialect)[0]


def parameter_doc(doc: str, dialect: str, name: str) -> str:
    """What the doc says of one parameter, or nothing."""
    return _read(doc, dialect)[1].description(name)


def _read(doc: str, dialect: str) -> tuple[str, Reader]:
    style = style_of(dialect)
    text = re.sub(r"\r\n?", "\n", doc[:_LONGEST]).expandtabs(4)
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f\x85\u2028\u2029]", " ", text)
    if style.html:
        text = markup.without_block_tags(text, style)
    rules = (*(docstrings.RULES if style.rest else ()), *(tags.RULES if style.tags else ()))
    reader = Reader(style, rules)
    return reader.document(text), reader
