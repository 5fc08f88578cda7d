"""Keep the results of rules from one snapshot to the next.

A record has the inputs that its rule read, and the records that it used. After a change it holds if
its inputs are the same, and those records come out as they did. So a new `notes.txt` has the list
of templates made again, and nothing that rests on that list.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from itertools import repeat
from types import FunctionType
from typing import TYPE_CHECKING, Any

from lodemap_index.languages.spec import Language
from lodemap_index.model.locations import PossibleUse
from lodemap_index.resolve.inputs import Input
from lodemap_index.resolve.memo import Record, RuleCall
from lodemap_index.resolve.uses import Use
from lodemap_index.resolve.values import Decl, Unit, Value
from lodemap_index.wiring.framework import Framework

if TYPE_CHECKING:
    from lodemap_index.wiring.code import Code

_DEEPEST = 8
"""A result may hold itself."""
_PLAIN = str, int, Use, PossibleUse, Decl, bytes, Unit, Value, Language, Framework, re.Pattern, type


def recall(code: "Code", call: RuleCall) -> Record:
    r = code.r
    record = r.memo.records.get(call) or _renewed(code, call)
    r.records_used[id(record)] = record
    return record


def _renewed(code: "Code", call: RuleCall) -> Record:
    r, query = code.r, code.query
    if query.unsearched and (cut := query.cut_short.get(call)) is not None:
        return cut
    # What a rule looked through has no bearing on the question that set it off.
    outer = r.reads, r.records_used, query.searched, query.sought
    r.records_used, query.searched, query.sought = {}, set(), set()
    try:
        earlier = r.memo.doubtful.get(call)
        if earlier and all(_is_unchanged(code, each) for each in earlier.used):
            result, own_reads = earlier.result, earlier.own_reads
        else:
            r.reads, r.records_used = 0, {}
            _read_arguments(code, call[1])
            result, own_reads = call[0](code, *call[1]), r.memo.shared(r.reads)
        used, reads = tuple(r.records_used.values()), own_reads
    finally:
        r.reads, r.records_used, query.searched, query.sought = outer
    for each in used:
        reads |= each.reads
    record = Record(call, result, own_reads, used, r.memo.shared(reads))
    if query.unsearched:
        query.cut_short[call] = record
        return record
    r.memo.doubtful.pop(call, None)
    return r.memo.records.setdefault(call, record)


def _read_arguments(code: "Code", arguments: Iterable[object]) -> None:
    """A term of an edited file may equal one that was there before."""
    for each in arguments:
        if isinstance(each, Decl):
            code.r.read(Input.FACTS, each.unit.path)
        elif isinstance(path := getattr(each, "path", None), str):
            code.r.read(Input.TEXT, path)
        elif isinstance(each, tuple):
            _read_arguments(code, each)


def _is_unchanged(code: "Code", earlier: Record) -> bool:
    return _is_same(recall(code, earlier.call).result, earlier.result)


def _is_same(a: Any, b: Any, depth: int = 0) -> bool:
    """Stricter than `==`, which takes two terms for the same if they are in the same place."""
    if a is b:
        return True
    if type(a) is not type(b) or depth > _DEEPEST:
        return False
    if isinstance(a, str | bytes | int | Value):
        return bool(a == b)
    if isinstance(a, set | frozenset):
        return a == b and all(isinstance(each, str | bytes | Decl) for each in a)
    if isinstance(a, dict):
        a, b = list(a.items()), list(b.items())
    elif is_dataclass(a):
        a, b = ([getattr(each, field.name) for field in fields(each)] for each in (a, b))
    if not isinstance(a, list | tuple) or len(a) != len(b):
        return False
    return all(map(_is_same, a, b, repeat(depth + 1)))


def without_terms(records: Mapping[RuleCall, Record]) -> dict[RuleCall, Record]:
    """Those that can outlast the terms. They take on the inputs of the records that they used."""
    return {
        call: Record(call, each.result, each.reads, (), each.reads)
        for call, each in records.items()
        if not _may_hold_terms((call[1], each.result))
    }


def _may_hold_terms(value: Any, depth: int = 0) -> bool:
    """What cannot be looked into may."""
    if value is None or isinstance(value, _PLAIN):
        return False
    if isinstance(value, FunctionType):
        return bool(value.__closure__ or value.__defaults__)
    if isinstance(value, dict):
        value = [*value, *value.values()]
    elif type(value).__module__.startswith("lodemap_index.") and hasattr(value, "__dict__"):
        value = list(vars(value).values())
    if depth > _DEEPEST or not isinstance(value, list | tuple | set | frozenset):
        return True
    return any(map(_may_hold_terms, value, repeat(depth + 1)))
