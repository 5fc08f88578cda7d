"""Find the import statements of a file, and of the text that is to be added to it."""

import textwrap
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from importlib import import_module
from importlib.util import find_spec

from tree_sitter import Node

from lodemap_base.errors import Refusal, quoted
from lodemap_index.languages.import_syntax import ImportSyntax, Parsed, Written, is_comment
from lodemap_index.languages.spec import Language
from lodemap_index.model.imports import ImportStatement
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.splices import Splice, applied, composed
from lodemap_index.syntax.tree import SyntaxTree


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
        """Only the nodes around a keyword are looked at, as most of a file has none."""
        found: list[Written] = []
        seen: set[int] = set()
        for keyword in self.syntax.keyword.finditer(self.text):
            node = self.parsed.root.descendant_for_byte_range(*keyword.span())
            while node is not None and node.id not in seen:
                seen.add(node.id)
                found += self.syntax.read(self.parsed, node)
                node = node.parent
        return sorted(found, key=lambda each: (each.statement.start, each.statement.module_span))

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
    elif any(_other_code(given, text.rfind(code), len(code))):
        cause = "holds other code than imports"
    else:
        return given
    raise Refusal(
        f"{quoted(statements)} {cause} for {quoted(file.parsed.path)}; give whole statements,"
        f" such as `{file.syntax.example}`, and change other text with `old` and `new`"
    )


def _other_code(given: ImportFile, start: int, length: int) -> Iterator[Node]:
    declarations = {each.declaration.id for each in given.imports if each.statement.is_top_level}
    pending = list(given.parsed.root.named_children)
    for node in pending:
        is_given = start < node.end_byte and node.start_byte < start + length
        if (
            not is_given
            or node.type == "empty_statement"
            or node.id in declarations
            or is_comment(node)
        ):
            continue
        if node.type.startswith("import_list"):
            pending += node.named_children
        else:
            yield node
