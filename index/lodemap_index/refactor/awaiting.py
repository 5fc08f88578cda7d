"""What comes of a call when its function becomes async, or stops being so."""

import re
from typing import NamedTuple

from tree_sitter import Node

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import Symbol
from lodemap_index.model.facts import Site
from lodemap_index.refactor.overlay import Overlay, edit_rules_of
from lodemap_index.refactor.splices import line_start

DOUBT = "?"
_ASYNC = re.compile(rb"(?<![\w.@$])(?:async|suspend)\b(?!\s*[:=,)])")
_ASYNC_VALUE = re.compile(rb"\s*(?::[^=\n]*)?[=:]\s*async\b")
_PROMISE = re.compile(rb"\b(?:Promise|Awaitable|Coroutine|Future|(?:Value)?Task|Async\w+)\b")
_RETURNS_CALL = re.compile(rb"(?:\breturn|=>)\s+[\w$.]+\s*[(<]")
_CHAINED = re.compile(rb"\s*\??\.(?:then|catch|finally)\s*\(")
_ASYNC_BLOCK = re.compile(
    rb"\basync\s+(?:for|with)\b|\bfor\s+await\b|\bawait\s+(?:foreach|using)\b"
)
_TAKES_PROMISES = re.compile(
    rb"\b(?:asyncio|anyio|trio|Promise|Task|tokio|futures)(?:\.|::)\w"
    rb"|\b(?:gather|wait_for|create_task|ensure_future|run_until_complete|block_on|spawn)\("
)
_CALL = re.compile(r"call|invocation")
_BLOCK = re.compile(r"block|statements|module|program|source_file")
_OPERATION = re.compile(r"binary|attribute|member|field_expression|subscript")
_KEPT = re.compile(rb"(\w+)(?:\s*=(?!=)|\.(?:append|push|Add)\()")
_WRAPPERS = ("parenthesized_expression", "try_expression", "non_null_expression")


class Asynchrony(NamedTuple):
    is_async: bool
    promises: bool
    """Whether it says that it gives something to await."""
    may_promise: bool


def asynchrony_of(query: Query, path: str, symbol: Symbol) -> Asynchrony:
    text, (start, end) = query.source(path).data, symbol.signature
    is_async = _ASYNC.search(text, start, end) or _ASYNC_VALUE.match(text, symbol.name_end)
    is_declared = _PROMISE.search(text, start, end)
    # JavaScript's functions commonly hand on a promise without saying so.
    hands_on = edit_rules_of(query, path).awaits_any_value and (
        _RETURNS_CALL.search(text, start, symbol.end) or _PROMISE.search(text, start, symbol.end)
    )
    return Asynchrony(bool(is_async), bool(is_declared), bool(hands_on))


def verdict_of(overlay: Overlay, path: str, site: Site, was: Asynchrony, now: Asynchrony) -> str:
    """Of a call that the edit leaves as it is. Empty if it is as sound as it was."""
    if was.is_async == now.is_async or (was if now.is_async else now).promises:
        return ""
    text, rules = overlay.query.source(path).data, edit_rules_of(overlay.query, path)
    node = overlay.syntax(path, text).root.descendant_for_byte_range(site.start, site.end)
    while node is not None and not _CALL.search(node.type):
        node = node.parent
    if node is None or rules.awaits_unmarked:
        return DOUBT
    holder = node.parent
    while holder is not None and holder.type in _WRAPPERS:
        holder = holder.parent
    is_chained = bool(_CHAINED.match(text, node.end_byte))
    is_awaited = (holder is not None and "await" in holder.type) or bool(
        _ASYNC_BLOCK.search(text, line_start(text, site.start), site.start)
    )
    if now.is_async:
        if is_awaited or is_chained:
            return ""
        is_unsure = was.may_promise or _may_be_awaited_later(node, text)
        return DOUBT if is_unsure else "is not awaited, and it is async now"
    if is_awaited:
        return "" if rules.awaits_any_value else "is awaited, and it is no longer async"
    return (
        "is taken for a promise, and it is no longer async"
        if (is_chained and not now.may_promise)
        else DOUBT
    )


def _may_be_awaited_later(call: Node, text: bytes) -> bool:
    """Whether it is handed to what takes promises, or kept in a variable that is."""
    statement = call
    while statement.parent is not None and not _BLOCK.search(statement.parent.type):
        statement = statement.parent
    if call.parent is None or _OPERATION.search(call.parent.type):
        return False
    if _TAKES_PROMISES.search(text, statement.start_byte, call.start_byte):
        return True
    if (kept := _KEPT.search(text, statement.start_byte, call.start_byte)) is None:
        return False
    waits = rb"(?:\bawait\s+|(?:%b).*)\b%b\b|\b%b\.(?:await|then)\b"
    later = re.compile(waits % (_TAKES_PROMISES.pattern, kept[1], kept[1]))
    return bool(later.search(text, call.end_byte, (statement.parent or statement).end_byte))
