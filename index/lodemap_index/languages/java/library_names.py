"""The members of the standard types that classes most often derive from."""

import re

_THROWABLE = r"get(Localized)?Message|getCause|initCause|(fillIn|print|get|set)StackTrace"
_MEMBERS = {
    "Object|Serializable|Cloneable|RandomAccess|Remote|EventListener|Enum": "",
    "Throwable|Error|(Runtime|IO|Illegal(Argument|State))?Exception": _THROWABLE,
    "Runnable": "run",
    "Callable": "call",
    "AutoCloseable|Closeable": "close",
    "Flushable": "flush",
    "Comparable": "compareTo",
    "Comparator": r"compare|reversed|thenComparing\w*",
    "Iterable": "iterator|spliterator|forEach",
    "Iterator": "hasNext|next|remove|forEachRemaining",
    "Supplier": "get",
    "(Bi)?Consumer": "accept|andThen",
    "(Bi)?Function|(Unary|Binary)Operator": "apply|andThen|compose",
    "(Bi)?Predicate": "test|and|or|negate",
}


def library_has(full_name: str, member: str) -> bool | None:
    package, _, name = full_name.rpartition(".")
    if package and not package.startswith("java."):
        return None
    for types, members in _MEMBERS.items():
        if re.fullmatch(types, name):
            return bool(re.fullmatch(members, member))
    return None
