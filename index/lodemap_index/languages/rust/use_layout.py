"""Lay out the tree of a `use` declaration as rustfmt does."""

from tree_sitter import Node

from lodemap_index.languages.import_syntax.written import Parsed, child
from lodemap_index.lowering.walker import parts


def tree_text(file: Parsed, tree: Node, indent: str, column: int, width: int) -> str:
    """A list of one loses its braces. In one that holds another, each path has its own line."""
    if tree.type not in ("scoped_use_list", "use_list"):
        return file.of(tree)
    listed = child(tree, "use_list") or tree
    head, items = file.between(tree.start_byte, listed.start_byte), parts(listed)
    if len(items) == 1:
        only = tree_text(file, items[0], indent, column + len(head), width)
        is_itself = only.partition(" ")[0] == "self"
        return head.removesuffix("::") + only.removeprefix("self") if is_itself else head + only
    inner = indent + ("\t" if b"\n\t" in file.text else "    ")
    texts = [tree_text(file, item, inner, len(inner), width) for item in items]
    is_nested, line = any("{" in text for text in texts), f"{head}{{{', '.join(texts)}}}"
    if not is_nested and column + len(line) + 2 <= width:
        return line
    rows: list[str] = []
    for number, text in enumerate(texts, 1):
        room = width if number == len(texts) else width - 1
        is_apart = not rows or (is_nested and "::" in rows[-1] + text)
        if is_apart or len(f"{inner}{rows[-1]} {text},") > room:
            rows.append(f"{text},")
        else:
            rows[-1] += f" {text},"
    return "".join([head, "{", *(f"\n{inner}{row}" for row in rows), f"\n{indent}}}"])
