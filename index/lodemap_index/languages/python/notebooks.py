"""Show the grammar what is Python in a notebook's cells, and none of what IPython adds.

Each rewrite keeps its length. A magic or a shell command becomes a name that nothing declares, so
its value is unknown, and the words that it hides are possible uses.
"""

import re
from collections.abc import Iterator

from lodemap_index.files.text.notebook import CELL, PROSE, notebook_in
from lodemap_index.lowering.masks import blanked

NOTEBOOK = "notebook"
RUN = "%run "
"""Starts the specifier of a file that a notebook runs in its own namespace; its path follows."""
RUNS_A_FILE = re.compile(
    rb"""(?m)%run(?:[ \t]+-[a-z])*[ \t]+(["']?)(?P<path>[^\n"']+?)\1(?:[ \t]|$)"""
)

_KERNEL = re.compile(r"|i?python.*|pypy.*|pyspark")
_CELL_MAGIC = re.compile(rb"\s*%%(\w*).*")
_RUNS_ITS_CELL = frozenset(b"time timeit capture prun debug memit".split())
_TOKEN = re.compile(
    rb"(?m)^[ \t]*+(?:(?:[\w.\x80-\xff]++,?[ \t]*+)++=[ \t]*+(?=[%!]))?"
    rb"(?P<command>(?:(?P<magic>%+\w*)|[!?])(?:\\\n|.)*|[\w.*]++\?\??[ \t]*$"
    # These need no `%`, unless they are used as names.
    rb"|(?:pip|conda|cd|ls|cat|mkdir)[ \t]++(?!(?:if|in|is|not|and|or)\b)[A-Za-z~$].*)"
    rb'|(?s:"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\')'
    rb"""|"(?:\\\n|\\.|[^\\"\n])*+"|'(?:\\\n|\\.|[^\\'\n])*+'|#.*|\\\n[ \t]*+."""
    rb"|(?P<opener>[(\[{])|(?P<closer>[)\]}])"
)
_RUNS_ITS_LINE = re.compile(
    rb"%(?:time|timeit|prun|memit)(?:[ \t]++-(?:[nrplsTD][ \t]*+\S++|[a-z]++))*+[ \t]++"
    rb"(?=[\w(\[])(?!(?:for|while|if|with|try)\b)"
)
_LINE = re.compile(rb"[^\n]+")


def refine(dialect: str, name: str, text: bytes) -> str:
    """A notebook of another language, or one that is broken, is plain text."""
    if dialect != NOTEBOOK:
        return dialect
    notebook = notebook_in(text)
    return dialect if notebook and _KERNEL.fullmatch(notebook.language) else ""


def cells(text: bytes) -> Iterator[bytes]:
    """Each as Python, with a blank line in place of the one above it."""
    before, *parts = CELL.split(text)
    yield before
    for mark, cell in zip(parts[::2], parts[1::2], strict=True):
        yield blanked(mark) + (_as_comments(cell) if mark == PROSE else _as_python(cell))


def _as_comments(cell: bytes) -> bytes:
    return _LINE.sub(lambda line: b"#".ljust(len(line[0])), cell)


def _as_python(cell: bytes) -> bytes:
    if (magic := _CELL_MAGIC.match(cell)) and magic[1] not in _RUNS_ITS_CELL:
        return blanked(cell)
    code, depth, at = bytearray(cell), 0, 0
    while token := _TOKEN.search(cell, at):
        start, at = token.span(token.lastgroup or 0)
        if token.lastgroup != "command":
            depth = max(0, depth + bool(token["opener"]) - bool(token["closer"]))
        elif depth:  # A line that goes on with `% 2` or `!= 0`.
            at = start + 1
        elif timed := _RUNS_ITS_LINE.match(cell, start):
            # The statement has to keep the indentation of its line.
            is_value = bool(cell[token.start() : start].strip())
            code[start : timed.end()] = (b"" if is_value else b"0;").ljust(len(timed[0]))
            at = timed.end()
        else:
            head = start + len(token["magic"] or b"_")
            code[start:at] = b"_" * (head - start) + blanked(cell[head:at])
    return bytes(code)
