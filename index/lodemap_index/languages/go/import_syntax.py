"""Go's import declarations, grouped and sorted as goimports does it."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from lodemap_index.languages.import_syntax import OWN, STANDARD, ImportSyntax, own_or_third_party
from lodemap_index.languages.import_syntax.homes import Home
from lodemap_index.languages.import_syntax.orders import Key
from lodemap_index.languages.import_syntax.written import Parsed, Written, child, inside
from lodemap_index.languages.spec import Modules
from lodemap_index.lowering.walker import parts
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement
from lodemap_index.refactor.splices import Splice, line_end

_COMMENTED = re.compile(rb'(\t(?:[\w.]+ )?"[^"\n]*") +(//.*\n)')
_COMMENTED_LINES = re.compile(rb"(?m)(?:^%b)+" % _COMMENTED.pattern)
_KEYWORD = re.compile(rb"\s*import\b")


def _by_path(file: Parsed, written: Written) -> Key:
    start, quote = written.statement.names[0].start, written.statement.module_span[0] - 1
    return written.statement.module, file.between(start, quote)


class GoImports(ImportSyntax):
    """A name's `local` is its alias, or else what goimports would take the package's name for."""

    example = 'import "net/http"'
    preamble = ("package_clause",)
    orders = (_by_path,)
    apart = (STANDARD,)
    is_always_sorted = True

    def read(self, file: Parsed, node: Node) -> Iterator[Written]:
        if node.type != "import_declaration":
            return
        group = child(node, "import_spec_list")
        for spec in parts(group or node):
            if (path := spec.child_by_field_name("path")) is None:
                continue
            span, alias = inside(path), file.of(spec.child_by_field_name("name"))
            module = file.between(*span)
            local = "" if alias in ("_", ".") else alias or _assumed_name(module)
            name = ImportedName(EVERYTHING if alias == "." else "", local, *spec.byte_range)
            line = spec if group else node
            statement = ImportStatement(module, span, (name,), *line.byte_range)
            yield Written(statement, group=node.byte_range if group else None)

    def alone(self, dialect: str, statements: bytes) -> bytes:
        """The lines of a group will do without it."""
        if not _KEYWORD.match(statements) and re.match(rb'([\w.]+ +)?"', statements):
            statements = b"import (\n%b\n)" % statements
        return b"package p\n" + statements

    def home(self, file: Parsed, new: Written) -> Home:
        """The comment above `import "C"` is C code, so that declaration stays by itself."""
        home = super().home(file, new)
        cgo = [each.span[1] for each in self.imports(file) if _is_cgo(each)]
        is_alone = all(map(_is_cgo, self.imports(file)))
        return home._replace(start=max(cgo)) if cgo and is_alone else home

    def is_at_home(self, old: Written, new: Written) -> bool:
        return not _is_cgo(old) and not _is_cgo(new)

    def is_header(self, comment: bytes) -> bool:
        return False

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        module = written.statement.module
        section = own_or_third_party(file, module, modules)
        return section if section == OWN or "." in module.partition("/")[0] else STANDARD

    def bound_by(self, written: Written, name: ImportedName) -> str:
        has_alias = name.start < written.statement.module_span[0] - 1
        is_last_step = written.statement.module.rpartition("/")[2] == name.local
        return name.local if has_alias or is_last_step else ""

    def covers(self, old: Written, has: ImportedName, new: Written, name: ImportedName) -> bool:
        is_for_effects = not name.name and not name.local
        if is_for_effects and old.statement.module == new.statement.module:
            return True
        return super().covers(old, has, new, name)

    def spelled(
        self, file: Parsed, others: Sequence[Written], given: Parsed, new: Written
    ) -> bytes:
        name = new.statement.names[0]
        return b" ".join(given.text[name.start : name.end].replace(b"`", b'"').split())

    def grouped(self, file: Parsed, others: Sequence[Written]) -> Splice | None:
        if len({each.declaration for each in others}) != 1:
            return None
        names, (start, end) = [each.statement.names[0] for each in others], others[0].declaration
        if re.search(rb"\n|/\*", file.text[start:end]):
            return None
        rest = file.text[end : line_end(file.text, end)]
        comment = rest if rest.lstrip().startswith(b"//") else b""
        lines = b"\n\t".join(file.text[name.start : name.end] for name in names)
        return Splice(start, end + len(comment), b"import (\n\t%b%b\n)" % (lines, comment))

    def formatted(self, file: Parsed, written: Written, width: int) -> Splice | None:
        """gofmt lines up the comments of adjacent lines."""
        start, end = written.declaration
        return Splice(start, end, _COMMENTED_LINES.sub(_lined_up, file.text[start:end]))

    def beside(self, neighbour: Written | None, statement: bytes) -> bytes:
        return statement if neighbour and neighbour.group else b"import " + statement


def _lined_up(run: re.Match[bytes]) -> bytes:
    lines = _COMMENTED.findall(run[0])
    widest = max(len(spec) for spec, _ in lines)
    return b"".join(b"%b %b" % (spec.ljust(widest), comment) for spec, comment in lines)


def _is_cgo(written: Written) -> bool:
    return written.statement.module == "C" and written.group is None


def _assumed_name(path: str) -> str:
    last = re.sub(r"/v\d+$", "", path).rpartition("/")[2].removeprefix("go-")
    return re.split(r"\W", last)[0]


SYNTAX = GoImports()
