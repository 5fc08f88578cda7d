"""List Apex declarations with a real Apex grammar, for `bench/declarations/audit.py --list`.

pip install tree-sitter-language-pack==0.13.0    # in a throwaway environment
python -m bench.declarations.list_apex FOLDER > apex.tsv
python -m bench.declarations.audit FOLDER --list apex.tsv
"""

import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from tree_sitter import Node

NAMED = {"enum_constant"} | {
    f"{kind}_declaration"
    for kind in ("class", "interface", "enum", "trigger", "method", "constructor")
}


def names(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        pending += reversed(node.named_children)
        is_field = node.parent is not None and node.parent.type == "field_declaration"
        is_declaration = node.type in NAMED or (is_field and node.type == "variable_declarator")
        if is_declaration and (name := node.child_by_field_name("name")) is not None:
            yield name


def main() -> None:
    folder = Path(sys.argv[1])
    parser = import_module("tree_sitter_language_pack").get_parser("apex")
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".cls", ".trigger") and path.is_file():
            text = path.read_bytes()
            for name in names(parser.parse(text).root_node):
                line = text.count(b"\n", 0, name.start_byte) + 1
                written = text[name.start_byte : name.end_byte].decode(errors="replace")
                print(path.relative_to(folder).as_posix(), line, written, sep="\t")


if __name__ == "__main__":
    main()
