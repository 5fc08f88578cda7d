"""Turn a doc comment or a docstring into Markdown that is readable, and safe to show.

Nothing of a doc is passed through. It is read into paragraphs, lists, code and links, and
`writing.py` writes those anew, so a stranger's doc cannot become HTML, an image or a command's
link. `styles.py` says how each language writes docs. `blocks.py` and `inline.py` read what they
share; `docstrings.py`, `tags.py` and `markup.py` read reST, `@param` and HTML.
"""

import re
from functools import lru_cache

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


def to_plain_text(doc: str, dialect: str) -> str:
    """As it is written, but for XML, which is not meant to be read."""
    return without_marks(to_markdown(doc, dialect)) if dialect == "csharp" else doc


def without_marks(markdown: str) -> str:
    """The text of Markdown that this package wrote."""
    marks = r"(?s)(`{3,})[\w+#-]*\n(.*?)\n *\1|(`+)(.+?)\3|\\(\W|_)|\*+"
    return re.sub(marks, lambda found: found[2] or found[4] or found[5] or "", markdown)


@lru_cache(maxsize=1)
def _read(doc: str, dialect: str) -> tuple[str, Reader]:
    """The last is kept, as signature help asks of one doc for each parameter in turn."""
    style = style_of(dialect)
    text = re.sub(r"\r\n?", "\n", doc[:_LONGEST]).expandtabs(4)
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f\x85\u2028\u2029]", " ", text)
    if style.html:
        text = markup.without_block_tags(text, style)
    rules = (*(docstrings.RULES if style.rest else ()), *(tags.RULES if style.tags else ()))
    reader = Reader(style, rules)
    return reader.document(text), reader
