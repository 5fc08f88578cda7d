"""Signals, as Django and Blinker have them: what sends one calls its receivers."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from lodemap_index.frameworks.python import names
from lodemap_index.frameworks.python.django_models import querysets, schema
from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.model.declarations import FUNCTION_KINDS
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import UNKNOWN_VALUES, Decl, Instance, Unit, Values
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Framework, Link, Meaning

Signal = Decl | str
"""Ours, or the name of a library's."""

_MAKERS = ("Signal", "signal", "ModelSignal", "NamedSignal")
_CONNECTING = ("receiver", "connect", "connect_via")
_SENDING = ("send", "send_robust", "asend", "asend_robust", "send_async")
_SAVING = ("save", "create", "get_or_create", "update_or_create", "create_user")
_SENT_BY = {
    **dict.fromkeys(("pre_save", "post_save"), (*_SAVING, *(f"a{name}" for name in _SAVING))),
    **dict.fromkeys(("pre_delete", "post_delete"), ("delete", "adelete")),
}
"""The methods of a model, or of its rows, that send one of Django's."""
_CHANGING = tuple(dict.fromkeys(name for each in _SENT_BY.values() for name in each))


class Connection(NamedTuple):
    signal: Signal
    receiver: Decl
    sender: Term | None


def _signal(code: Code, term: Term | None) -> Signal | None:
    for decl in code.decls(term):
        call = names.call_in(decl)
        return decl if call and names.called_name(decl.unit, call) in _MAKERS else None
    return code.name_in(term, "django", "flask", "celery") or None


@remembered
def _connections(code: Code, path: str) -> list[Connection]:
    terms, found = code.terms(path), []
    for term in *terms.of_kind("annotation", *_CONNECTING), *terms.of_kind("call", "connect"):
        is_decorator = term.kind == "annotation"
        given = term.argument(0, "signal") if term.text == "receiver" else term.receiver
        if given is None or (term.text == "receiver" and not code.name_in(term, "django")):
            continue
        listed = given.parts if given.kind == "list" else (given,)
        signals = [signal for each in listed if (signal := _signal(code, each))]
        function = term.parent if is_decorator else term.argument(0, "receiver")
        sender = term.argument(0 if term.text == "connect_via" else 1, "sender")
        found += [
            Connection(signal, decl, sender)
            for decl in (code.decls(function) if signals else ())
            if decl.binding.kind in FUNCTION_KINDS
            for signal in signals
        ]
    return found


def _connections_with(code: Code, word: str) -> Iterator[Connection]:
    connecting = set(code.files(PYTHON.name, *_CONNECTING))
    for path in code.each([path for path in code.files(PYTHON.name, word) if path in connecting]):
        yield from _connections(code, path)


def _of_receiver(code: Code, decl: Decl) -> list[Connection]:
    return [each for each in _connections_with(code, decl.binding.name) if each.receiver == decl]


def _receivers(code: Code, signal: Signal, senders: Sequence[Decl]) -> Iterator[Decl]:
    """All but those that listen to another model than the sender."""
    for each in _connections_with(code, signal if isinstance(signal, str) else signal.binding.name):
        if each.signal == signal:
            wanted = schema.model_named(code, each.sender)
            is_theirs = isinstance(signal, str) and each.sender is not None
            if set(wanted) & set(senders) or not (senders and (wanted or is_theirs)):
                yield each.receiver


def _meaning(receivers: Iterator[Decl]) -> Meaning:
    return Meaning(found) if (found := tuple(dict.fromkeys(receivers))) else UNKNOWN_MEANING


def _sent(call: Term, code: Code) -> Meaning:
    if (signal := _signal(code, call.receiver)) is None:
        return UNKNOWN_MEANING
    return _meaning(_receivers(code, signal, schema.model_named(code, call.argument(0, "sender"))))


def _changed(call: Term, code: Code) -> Meaning:
    values = names.receivers(code, call)
    models = schema.models_in(code, values) or querysets.models_of(code, values)
    signals = [signal for signal, methods in _SENT_BY.items() if call.text in methods and models]
    return _meaning(each for signal in signals for each in _receivers(code, signal, models))


class Signals(Framework):
    extends_resolver = True

    def value(self, code: Code, unit: Unit, expr: int, found: Values) -> Values:
        """A receiver's `instance` is of the model that it listens to."""
        if found != UNKNOWN_VALUES:
            return found
        parameter = names.untyped_parameter(code, unit, expr, ("instance",))
        function = parameter.owner if parameter else None
        connections = _of_receiver(code, function) if function and function.binding.name else []
        each = [
            schema.model_named(code, c.sender) if c.signal in _SENT_BY else [] for c in connections
        ]
        return (
            tuple(dict.fromkeys(Instance(m) for e in each for m in e))
            if each and all(each)
            else found
        )

    def reads(self, code: Code, path: str) -> bool:
        return names.is_current(code, path) and code.mentions(path, *_SENDING, *_CHANGING)

    def may_link(self, code: Code, path: str, start: int, end: int) -> bool:
        return code.text(path)[start:end].decode(errors="replace") in (*_SENDING, *_CHANGING)

    def links(self, code: Code, path: str) -> Iterator[Link]:
        for call in code.terms(path).of_kind("call", *_SENDING, *_CHANGING):
            if call.text in _SENDING:
                yield Link(path, call.at, call.text_end, call.text, partial(_sent, call), None)
            else:  # At the bracket, as the word has a meaning of its own.
                end = call.text_end
                yield Link(path, end, end + 1, call.text, partial(_changed, call), None)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        if decl.binding.kind not in FUNCTION_KINDS or not decl.binding.name:
            return ()
        signals = [each.signal for each in _of_receiver(code, decl)]
        return {name for signal in signals for name in _SENT_BY.get(str(signal), _SENDING)}


FRAMEWORK = Signals()
