"""Change JSON that may have comments and trailing commas, and touch nothing else in its text."""

import json
import re
from typing import Any, NamedTuple

from lodemap_base.jsonc import DECODER, parse, strict, without_comments

_GAP = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")
_FIRST_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)


class _Item(NamedTuple):
    """A member of an object or an array."""

    key: str | int
    value: Any
    start: int
    value_start: int
    end: int


def rewritten(text: str, wanted: dict[str, Any]) -> str:
    if not strict(text).strip():
        text = (f"{text.rstrip()}\n" if text.strip() else "") + "{}\n"
    while (found := parse(text)) != wanted:
        plain = strict(text)
        start, end = len(plain) - len(plain.lstrip()), len(plain.rstrip())
        text = _one_step(text, plain, _Item("", found, start, start, end), wanted)
    return text


def _items(plain: str, holder: _Item) -> list[_Item]:
    def skip(at: int) -> int:
        gap = _GAP.match(plain, at)
        return gap.end() if gap else at

    items: list[_Item] = []
    end = holder.value_start + 1
    while (start := skip(end)) < holder.end - 1:
        is_object = isinstance(holder.value, dict)
        key, after_key = DECODER.raw_decode(plain, start) if is_object else (len(items), start)
        value, end = DECODER.raw_decode(plain, value_start := skip(after_key))
        items.append(_Item(key, value, start, value_start, end))
    return items


def _one_step(text: str, plain: str, holder: _Item, wanted: Any) -> str:
    """Mend the first difference between a value and the wanted one."""
    found = holder.value
    if type(found) is not type(wanted) or not _is_nested(wanted) or not _is_nested(found):
        shown = _shown(wanted, _indent_at(text, holder.start), _unit(plain))
        return text[: holder.value_start] + shown + text[holder.end :]
    items = _items(plain, holder)
    members = wanted if isinstance(wanted, dict) else dict(enumerate(wanted))
    current = {item.key: item for item in items}  # Of two with one key, the last counts.
    for key, item in current.items():
        if key in members and members[key] == item.value:
            continue
        if key not in members or (isinstance(wanted, list) and len(wanted) < len(found)):
            return _without(text, holder, items, item)
        return _one_step(text, plain, item, members[key])
    key = next(key for key in members if key not in current)
    label = f"{json.dumps(key)}: " if isinstance(wanted, dict) else ""
    return _with(text, plain, holder, items, label, members[key])


def _with(text: str, plain: str, holder: _Item, items: list[_Item], label: str, value: Any) -> str:
    """Append a member, below any comments that follow the last."""
    close = holder.end - 1
    at = len(text[:close].rstrip())
    had_comma = bool(items) and _comma_after(text, items[-1], close) is not None
    comma = "," if had_comma else ""
    if items and "\n" not in text[holder.value_start : items[0].start] + text[at:close]:
        added = f" {label}{json.dumps(value, ensure_ascii=False)}{comma}"
    else:
        outer, unit = _indent_at(text, holder.start), _unit(plain)
        on_own_line = items and "\n" in text[holder.value_start : items[-1].start]
        inner = _indent_at(text, items[-1].start) if on_own_line else outer + unit
        added = f"\n{inner}{label}{_shown(value, inner, unit)}{comma}"
        added += "" if "\n" in text[at:close] else f"\n{outer}"
    text = text[:at] + added + text[at:]
    return text[: items[-1].end] + "," + text[items[-1].end :] if items and not had_comma else text


def _without(text: str, holder: _Item, items: list[_Item], item: _Item) -> str:
    close, position = holder.end - 1, items.index(item)
    own = _comma_after(text, item, close)
    comma = _comma_after(text, items[position - 1], close) if own is None and position else own
    start = len(text[: item.start].rstrip(" \t"))
    rest_of_line = text[item.end :].partition("\n")[0]
    if text[start - 1] == "\n":
        # The line goes too, unless something else is on it.
        start = item.start if rest_of_line.strip(" \t\r,") else start - 1
    for first, last in sorted([(start, item.end), *([(comma, comma + 1)] if comma else [])])[::-1]:
        text, close = text[:first] + text[last:], close - (last - first)
    is_empty = not text[holder.value_start + 1 : close].strip()
    return text[: holder.value_start + 1] + text[close:] if is_empty else text


def _comma_after(text: str, item: _Item, close: int) -> int | None:
    rest = without_comments(text[item.end : close])
    return item.end + rest.index(",") if rest.lstrip().startswith(",") else None


def _is_nested(value: Any) -> bool:
    """Whether it is mended member by member. A list of words is replaced whole."""
    is_list = isinstance(value, list) and not (value and all(isinstance(v, str) for v in value))
    return is_list or isinstance(value, dict)


def _shown(value: Any, indent: str, unit: str) -> str:
    if not value or not _is_nested(value):
        return json.dumps(value, ensure_ascii=False)
    inner = indent + unit
    if isinstance(value, dict):
        rows = [f"{inner}{json.dumps(key)}: {_shown(v, inner, unit)}" for key, v in value.items()]
    else:
        rows = [inner + _shown(each, inner, unit) for each in value]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return opening + "\n" + ",\n".join(rows) + f"\n{indent}{closing}"


def _indent_at(text: str, offset: int) -> str:
    found = _INDENT.match(text, text.rfind("\n", 0, offset) + 1)
    return found[0] if found else ""


def _unit(plain: str) -> str:
    found = _FIRST_INDENT.search(plain)
    return found[1] if found else "  "
