"""Methods that strings name: `[Cart::class, 'sum']`, `[$this, 'sum']` and `'Cart::sum'`."""

import re

from tree_sitter import Node

from lodemap_index.languages.php.names import PhpWalker
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.exprs import CALLABLE, NONE, TYPE, Either, Member, Project
from lodemap_index.model.facts import Role

_NAME = re.compile(rb"""(['"])([A-Za-z_]\w*)\1""")
_STATIC = re.compile(rb"""(['"])((?:\\{0,2}\w++\\{1,2}+)*+|\\{1,2})(\w+)::([A-Za-z_]\w*)\1""")
_TAKES_CALLABLE = re.compile(
    r"\\?(call_user_func(_array)?|array_(map|filter|reduce|walk\w*)|u[ak]?sort|is_callable"
    r"|preg_replace_callback|set_\w+_handler|register_\w+_function|spl_autoload_register"
    r"|Closure::fromCallable)"
)


def in_array(w: PhpWalker, array: Node, first_value: int) -> None:
    """Of an array with two elements, which are lowered already."""
    first, second = parts(array)
    name, holder = _NAME.fullmatch(w.data, *second.byte_range), w.text(first)
    if name is None or has_token(first, "=>"):
        return
    if holder.endswith("::class"):
        receiver = w.add(Project(first_value, "instance"))
    elif holder in ("__CLASS__", "$this"):
        receiver = w.frame.this
    elif _is_called(w, array):  # Elsewhere, an object and a word are as likely to be data.
        receiver = first_value
    else:
        return
    _method(w, receiver, name.span(2))


def _is_called(w: PhpWalker, array: Node) -> bool:
    listed = array.parent.parent if array.parent and array.parent.type == "argument" else None
    if listed is None or listed.parent is None or listed.start_byte - listed.parent.start_byte > 40:
        return False
    callee = w.data[listed.parent.start_byte : listed.start_byte].decode(errors="replace")
    return bool(_TAKES_CALLABLE.fullmatch(callee))


def in_string(w: PhpWalker, string: Node) -> None:
    """A class in a string is named in full, whatever the file imports."""
    if (found := _STATIC.fullmatch(w.data, *string.byte_range)) is None:
        return
    namespace, name = found[2].decode().replace("\\\\", "\\").lstrip("\\"), found[3].decode()
    receiver = None if found[2] else w.relative(name)
    if receiver is None:
        named = w.add(w.lookup(f"\\{namespace}{name}", string.start_byte, TYPE))
        if found[2]:  # A bare name may be that of a class in any namespace, in a message.
            w.sites[name] += (*found.span(3), named, Role.READ)
        receiver = w.typed(named)
    _method(w, receiver, found.span(4))


def _method(w: PhpWalker, receiver: int, span: tuple[int, int]) -> None:
    """If the class lacks the method, the string may still name any other."""
    name = w.data[span[0] : span[1]].lower().decode()
    own, other = (w.add(Member(base, name, CALLABLE)) for base in (receiver, NONE))
    w.sites[name] += (*span, w.add(Either(own, own, other)), Role.READ)
