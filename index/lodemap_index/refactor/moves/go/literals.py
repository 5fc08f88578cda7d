"""Name the fields in literals such as `Point{1, 2}` whose struct comes to be in another package.

`go vet` objects to those, and the compiler does if a field is unexported.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from lodemap_index.languages.go import types
from lodemap_index.lowering.walker import parts
from lodemap_index.refactor.moves.go.member_checks import unexported_members
from lodemap_index.refactor.moves.go.references import References
from lodemap_index.refactor.moves.go.relocation import Relocation
from lodemap_index.refactor.moves.go.sources import GoFile, Package, is_exported
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.splices import Splice, line_start

_NAMED = ("type_identifier", "qualified_type", "generic_type")
_SEQUENCES = ("slice_type", "array_type", "implicit_length_array_type")
_MOST_STEPS = 10


class _Type(NamedTuple):
    file: GoFile
    node: Node


class Literals:
    def __init__(self, overlay: Overlay, relocation: Relocation, references: References) -> None:
        self._overlay, self._relocation = overlay, relocation
        self._references = {use.place: use for use in references.all if use.declared}

    def keyed(self) -> dict[str, list[Splice]]:
        relocation, splices = self._relocation, defaultdict[str, list[Splice]](list)
        for (path, at), use in self._references.items():
            is_at_risk = any(old.folder == use.file.package.folder for old in relocation.split)
            if is_at_risk and (literal := self._literal_at(use.file, at)):
                written = _Type(use.file, literal.children[0])
                for struct, body in self._unkeyed(written, literal.children[-1]):
                    home = relocation.package_at(struct.file.path, struct.node.start_byte)
                    after = _distance(home, relocation.package_of(use.holder))
                    if after > _distance(struct.file.package, use.file.package):
                        splices[path] += self._keys(use.file, struct, body)
        return splices

    def _literal_at(self, file: GoFile, at: int) -> Node | None:
        """The one in whose type a name stands."""
        node = self._root(file).descendant_for_byte_range(at, at + 1)
        while node is not None and ("type" in node.type or node.type == "identifier"):
            node = node.parent
        return node if node is not None and node.type == "composite_literal" else None

    def _unkeyed(self, written: _Type, body: Node) -> Iterator[tuple[_Type, Node]]:
        """The literal, and those in it whose type is left out."""
        if (found := self._underlying(written)) is None:
            return
        file, node = found
        entries = parts(body)
        if node.type == "struct_type" and entries and entries[0].type != "keyed_element":
            yield found, body
        for entry in entries if node.type in (*_SEQUENCES, "map_type") else ():
            given = parts(entry) if entry.type == "keyed_element" else [entry]
            for element, inner in zip(reversed(given), reversed(parts(node)), strict=False):
                if element.children[0].type == "literal_value":
                    yield from self._unkeyed(_Type(file, inner), element.children[0])

    def _underlying(self, written: _Type) -> _Type | None:
        file, node = written
        for _ in range(_MOST_STEPS):
            if node.type in ("pointer_type", "parenthesized_type"):
                node = parts(node)[-1]
            elif node.type not in _NAMED:
                return _Type(file, node)
            elif use := self._references.get((file.path, types.head(node).start_byte)):
                path, at = use.declared[0]
                file = self._relocation.workspace.files[path]
                name = self._root(file).descendant_for_byte_range(at, at + 1)
                declared = name and name.parent and name.parent.child_by_field_name("type")
                if not declared:
                    break
                node = declared
        return None

    def _keys(self, file: GoFile, struct: _Type, body: Node) -> list[Splice]:
        names = [
            struct.file.text[slice(*name.byte_range)].decode()
            for field in parts(struct.node.children[-1])
            for name in field.children_by_field_name("name")
            or [types.head(field.child_by_field_name("type") or field)]
        ]
        place = file.path, body.start_byte
        if unexported := [(name, place) for name in names if not is_exported(name)]:
            raise unexported_members(self._relocation, unexported)
        values = parts(body)
        lines = {line_start(file.text, at) for value in values for at in value.byte_range}
        is_column = len(lines) == len(values) and values[0].start_point.row > body.start_point.row
        width = max(map(len, names)) + 1 if is_column else 0
        return [
            Splice(value.start_byte, value.start_byte, f"{f'{name}:':{width}} ".encode())
            for name, value in zip(names, values, strict=False)
        ]

    def _root(self, file: GoFile) -> Node:
        return self._overlay.syntax(file.path, file.text).root


def _distance(one: Package, other: Package) -> int:
    """A package's external tests are nearer to it than other packages are."""
    return (one != other) + (one.folder != other.folder)
