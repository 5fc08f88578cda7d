"""Rewrite the blocks of Javadoc's HTML, C#'s XML and Doxygen as the Markdown and tags they mean.

The result is still a stranger's text, which `blocks.py` goes on to read.
"""

import re
import textwrap

from lodemap_lsp.doc_markdown import writing
from lodemap_lsp.doc_markdown.inline import BRACED, html_code
from lodemap_lsp.doc_markdown.styles import Style

_TAGS = ("param", "typeparam", "exception", "returns", "value", "seealso")
_BREAKS = "p|para|div|blockquote|dl|dt|hr|summary|details|remarks|example|table|caption|center"
_PIECE = re.compile(
    rf"""(?P<fence>^[ ]*```.*?(?:^[ ]*```+|\Z))
    | <pre\b[^<>]*>(?P<pre>.*?)(?:</pre>|\Z)
    | <code(?:\s[^<>]*)?>(?P<code>[ ]*\n.*?)</code>
    | \{{@snippet[^:{{}}]*:(?P<snippet>{BRACED})\}}
    | [@\\](?:code(?:\{{[.\w]*\}})?|verbatim)[ ]*\n(?P<verbatim>.*?)[@\\]end(?:code|verbatim)
    | \{{{{3}}[ ]*\n(?P<scala>.*?)\}}{{3}}
    | (?P<kept>`[^`\n]+`|\{{@(?:code|literal){BRACED}\}}|^[ ]*@example\b.*?(?=^[ ]*@|\Z))
    | <!--.*?-->
    | (?:(?<!\s)\s++)?<(?P<closes>/?)(?P<name>{_BREAKS}|{"|".join(_TAGS)}|h[1-6]|[uo]l|list|li
        |item|dd|t[rdh]|thead|tbody|listheader|term|description)
      (?P<attributes>\s[^<>]*|/)?>\s*""",
    re.X | re.S | re.M | re.I,
)


def without_block_tags(doc: str, style: Style) -> str:
    lists: list[str] = []
    cells: list[int] = []
    """How many each row of the table in hand has."""
    whole, at = "", 0
    for found in _PIECE.finditer(doc):
        whole += _in_list(doc[at : found.start()], len(lists), bool(cells))
        at = found.end()
        name = (found["name"] or "").lower()
        # `Box<P>` and `<value>` are no markup, unless the language's docs are made of it.
        is_markup = not style.markdown or found["closes"] or f"</{name}>" in doc or name in "p li"
        if name and (not is_markup or (found["name"] == "P" and found[0][0] == "<" and at > 3)):
            whole += found[0]
        elif name:
            piece = _element(found, lists, cells)
            whole = whole.rstrip(" ") + piece
        elif kept := found["fence"] or found["kept"]:
            whole += kept
        elif source := found["pre"] or found["code"]:
            whole += _in_list(_fenced(html_code(source), style), len(lists), False, keep=True)
        elif source := found["snippet"] or found["verbatim"] or found["scala"]:
            whole += _fenced(source, style)
    return whole + _in_list(doc[at:], len(lists), bool(cells))


def _fenced(source: str, style: Style) -> str:
    return f"\n\n{writing.fenced(textwrap.dedent(source).strip(chr(10)), style.language)}\n\n"


def _in_list(text: str, depth: int, in_table: bool, keep: bool = False) -> str:
    if in_table:
        return text.replace("\n", " ")
    return re.sub("\n" if keep else "\n *", "\n" + "   " * depth, text) if depth else text


def _element(found: re.Match[str], lists: list[str], cells: list[int]) -> str:
    name, closes = found["name"].lower(), bool(found["closes"])
    if name in ("ul", "ol", "list"):
        lists[:] = lists[:-1] if closes else [*lists, "1." if name == "ol" else "-"]
    elif name in ("li", "item"):
        return "" if closes else f"\n{'   ' * (len(lists) - 1)}{lists[-1] if lists else '-'} "
    elif name in ("tr", "td", "th", "thead", "tbody"):
        return _of_table(name, closes, cells)
    elif name == "table":
        cells.clear()
    elif name in ("term", "description", "dd", "listheader"):
        return ": " if name == "term" and closes else " "
    elif name in _TAGS and not closes:
        named = re.search(r"""(?:name|cref|href)\s*=\s*["'](?:\w:)?([^"']*)""", found[0])
        return f"\n@{name} {named[1] if named else ''} "
    elif re.fullmatch(r"h\d", name) and not closes:
        return "\n\n# "
    elif name == "remarks" and not closes:
        return "\n\n@remarks "
    return " " if cells else "\n\n" + "   " * len(lists)


def _of_table(name: str, closes: bool, cells: list[int]) -> str:
    if closes or name in ("thead", "tbody"):
        return ""
    if name == "tr":
        cells.append(0)
        return "\n|-|\n" if len(cells) == 2 else "\n"
    if cells:
        cells[-1] += 1
    return " | "
