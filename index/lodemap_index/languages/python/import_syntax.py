"""Python's import statements, sorted and grouped as isort does it."""

import re
import sys
from collections.abc import Iterator

from tree_sitter import Node

from lodemap_index.languages import import_syntax as base
from lodemap_index.languages.import_syntax import Key, NameList, Parsed, Written, natural, parts
from lodemap_index.languages.spec import Modules
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement

_FROM = ("import_from_statement", "future_import_statement")
_DEFINITIONS = ("function_definition", "class_definition", "decorated_definition")
_FOR_THE_FILE = re.compile(rb"coding[:=]|^# *(ruff|flake8|mypy|pyright|type|vim?):|^# ///")


def _by_kind_of_name(name: ImportedName) -> Key:
    """Constants, then classes, then the rest."""
    kind = 0 if name.name.isupper() and len(name.name) > 1 else 1 if name.name[:1].isupper() else 2
    return name.name != EVERYTHING, kind, *base.by_folded_name(name)


def _by_module(file: Parsed, written: Written) -> Key:
    module, names = written.statement.module, written.statement.names
    dots = len(module) - len(module.lstrip("."))
    first = _by_kind_of_name(names[0]) if names else ()
    return bool(dots), -dots, natural(module.lower()), written.form == "from", first


def _plain_first(file: Parsed, written: Written) -> Key:
    return written.form == "from", *_by_module(file, written)


class PythonImports(base.ImportSyntax):
    example = "from datetime import date"
    orders = (_plain_first, _by_module, base.by_line)
    name_orders = (_by_kind_of_name, base.by_folded_name, base.by_name)
    parts_sections = True
    width = 88
    empty_block = b"pass"

    def read(self, file: Parsed, node: Node) -> Iterator[Written]:
        if node.type != "import_statement" and node.type not in _FROM:
            return
        if not (items := node.children_by_field_name("name") or parts(node)[1:]):
            return
        around = list(base.ancestors(node))
        is_type = any(_is_for_types(file, block) for block in around)
        passed = ("try_statement", "block", "module", "if_statement" if is_type else "")
        is_certain = all(each.type in passed for each in around)
        place = node.start_byte, node.end_byte, base.is_outermost(node)
        if node.type == "import_statement":
            for item in items:
                module = item.child_by_field_name("name") or item
                alias = file.of(item.child_by_field_name("alias"))
                local = alias or file.of(module).partition(".")[0]
                name = ImportedName("", local, *item.byte_range, is_type)
                statement = ImportStatement(
                    _dotted(file, module), module.byte_range, (name,), *place
                )
                outer = (base.bare_list(items),)
                yield Written(statement, node, "import", outer=outer, is_certain=is_certain)
            return
        module = node.child_by_field_name("module_name") or node.children[1]
        names = tuple(_name(file, item, is_type) for item in items)
        statement = ImportStatement(_dotted(file, module), module.byte_range, names, *place)
        listed = base.bare_list(items)
        if opening := base.child(node, "("):
            listed = NameList(opening.end_byte, node.end_byte - 1, listed.items)
        yield Written(statement, node, "from", listed, is_certain=is_certain)

    def is_preamble(self, file: Parsed, node: Node) -> bool:
        inner = parts(node) if node.type == "expression_statement" else []
        return [each.type for each in inner] in (["string"], ["concatenated_string"])

    def is_header(self, comment: bytes) -> bool:
        return super().is_header(comment) or bool(_FOR_THE_FILE.search(comment))

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        top = written.statement.module.partition(".")[0]
        if top == "__future__":
            return base.FIRST
        if not top:
            return base.RELATIVE
        if top in sys.stdlib_module_names:
            return base.STANDARD
        return base.own_or_third_party(file, top, modules)

    def is_apart(self, section: int) -> bool:
        return section == base.FIRST

    def blank_lines_before(self, code: Node) -> int:
        return 2 if code.type in _DEFINITIONS else 1

    def origin(self, written: Written, name: ImportedName) -> Key:
        """`import a.b` and `import a.c` both bind `a`, and `from a import b` may be `a.b`."""
        module = written.statement.module
        if name.name:
            return (f"{module}.{name.name}",)
        return (module if _has_alias(written, name) else name.local,)

    def covers(self, old: Written, has: ImportedName, new: Written, name: ImportedName) -> bool:
        is_other_part = old.form == new.form and old.statement.module != new.statement.module
        return not is_other_part and super().covers(old, has, new, name)


def _has_alias(written: Written, name: ImportedName) -> bool:
    return name.end > written.statement.module_span[1]


def _dotted(file: Parsed, node: Node) -> str:
    return re.sub(r"[\s\\]", "", file.of(node))


def _name(file: Parsed, item: Node, is_type: bool) -> ImportedName:
    name = file.of(item.child_by_field_name("name") or item)
    local = file.of(item.child_by_field_name("alias")) or name
    return ImportedName(name, "" if name == EVERYTHING else local, *item.byte_range, is_type)


def _is_for_types(file: Parsed, block: Node) -> bool:
    branch = block.parent
    if block.type != "block" or branch is None or branch.type != "if_statement":
        return False
    return bool(re.fullmatch(r"(\w+\.)?TYPE_CHECKING", file.of(parts(branch)[0])))


SYNTAX = PythonImports()
