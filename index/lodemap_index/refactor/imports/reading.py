"""Find the import statements of a file, and of the text that is to be added to it."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from importlib import import_module
from importlib.util import find_spec

from lodemap_base.errors import Refusal, quoted
from lodemap_index.languages.import_syntax import ImportSyntax
from lodemap_index.languages.import_syntax.written import Parsed, Span, Written
from lodemap_index.languages.spec import Language
from lodemap_index.lowering.masks import blanked
from lodemap_index.model.imports import ImportStatement
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.splices import Splice, applied, composed, line_at, line_end, line_start
from lodemap_index.syntax.tree import SyntaxTree

_SEPARATOR = re.compile(rb"[ \t]*;?[ \t]*")


@cache
def syntax_of(language: Language | None) -> ImportSyntax | None:
    if language is None or not find_spec(name := f"{language.package}.import_syntax"):
        return None
    syntax: ImportSyntax = import_module(name).SYNTAX
    return syntax


class ImportFile:
    """A text with its imports. A change gives another, which knows the splices that led to it."""

    def __init__(
        self, syntax: ImportSyntax, parsed: Parsed, splices: Iterable[Splice] = ()
    ) -> None:
        self.syntax, self.parsed, self.text = syntax, parsed, parsed.text
        self.splices = list(splices)

    @cached_property
    def imports(self) -> list[Written]:
        found = self.syntax.imports(self.parsed)
        return sorted(found, key=lambda each: (each.statement.start, each.statement.module_span))

    def comment_after(self, end: int) -> Span | None:
        """The one that follows a statement on its line."""
        space = _SEPARATOR.match(self.text, end)
        at = space.end() if space else end
        found = self.syntax.comment_at(self.parsed, at) if at < line_end(self.text, at) else None
        return found if found and found[0] == at else None

    def comments_above(self, start: int) -> Iterator[Span]:
        """Those on the lines right above a statement, the nearest first."""
        text = self.text
        while (line := line_start(text, start)) and not text[line:start].strip():
            last = line_start(text, line - 1) + len(line_at(text, line - 1).rstrip())
            is_blank = last == line_start(text, line - 1)
            found = None if is_blank else self.syntax.comment_at(self.parsed, last - 1)
            if found is None or text[line_start(text, found[0]) : found[0]].strip():
                return
            yield found
            start = found[0]

    def after(self, splices: Iterable[Splice]) -> "ImportFile":
        """No worker tries the new text first: one has survived each of its parts."""
        ordered = sorted(splices)
        text = applied(ordered, self.text)
        parsed = self.parsed._replace(text=text, root=SyntaxTree(self.parsed.dialect, text).root)
        return ImportFile(self.syntax, parsed, composed(self.splices, ordered, text))


def import_file(overlay: Overlay, path: str) -> ImportFile | None:
    """None if its language has no imports."""
    snapshot = overlay.query.snapshot
    if (syntax := syntax_of(snapshot.language(path))) is None:
        return None
    text = overlay.query.source(path).data
    root = overlay.syntax(path, text).root
    return ImportFile(syntax, Parsed(path, snapshot.entry(path).dialect, text, root))


def statements_in(overlay: Overlay, path: str) -> list[ImportStatement]:
    """All of a file's, nested ones and re-exports too, in order."""
    file = import_file(overlay, path)
    return [each.statement for each in file.imports] if file else []


def given_for(overlay: Overlay, file: ImportFile, statements: str) -> ImportFile:
    """Some text as a file of its own, if it is nothing but imports that suit another."""
    path, dialect, _, _ = file.parsed
    language = overlay.query.snapshot.language(path)
    code = textwrap.dedent(statements.replace("\r\n", "\n")).strip().encode(errors="replace")
    text = file.syntax.alone(dialect, code) + b"\n"
    if language and dialect == language.notebook_dialect:
        dialect, endings = next(iter(language.dialects.items()))
        path += endings[0]
    overlay.outline(path, text)
    tree = SyntaxTree(dialect, text)
    given = ImportFile(file.syntax, Parsed(path, dialect, text, tree.root))
    if tree.errors or not given.imports:
        cause = "is not an import statement"
    elif _has_other_code(given, code):
        cause = "holds other code than imports"
    else:
        return given
    raise Refusal(
        f"{quoted(statements)} {cause} for {quoted(file.parsed.path)}; give whole statements,"
        f" such as `{file.syntax.example}`, and change other text with `old` and `new`"
    )


def _has_other_code(given: ImportFile, code: bytes) -> bool:
    start, rest = given.text.rfind(code), bytearray(given.text)
    names = [name for each in given.imports for name in each.statement.names]
    for written in given.imports:
        first, last = written.declaration
        rest[first:last] = blanked(given.text[first:last])
        items = written.outer[0].items if written.outer and written.statement.names else ()
        if not all(any(a <= name.start < b for name in names) for a, b in items):
            return True
    for word in re.finditer(rb"\S+", bytes(rest[start : start + len(code)])):
        if comment := given.syntax.comment_at(given.parsed, start + word.end() - 1):
            rest[slice(*comment)] = blanked(given.text[slice(*comment)])
    return bool(rest[start : start + len(code)].translate(None, b" \t\n;"))
