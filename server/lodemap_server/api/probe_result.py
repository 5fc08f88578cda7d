"""The result of one of `doctor`'s probes, and its text."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, TypeVar

from msgspec import Struct

from lodemap_server.api.style import Style


class Probe(Struct, omit_defaults=True):
    name: str
    state: Literal["pass", "warn", "fail"]
    finding: str
    effect: str = ""
    remedy: str = ""


def passed(name: str, finding: str) -> Probe:
    return Probe(name, "pass", finding)


def warned(name: str, finding: str, effect: str, remedy: str) -> Probe:
    """Something works less well than it could."""
    return Probe(name, "warn", finding, effect, remedy)


def failed(name: str, finding: str, effect: str, remedy: str) -> Probe:
    """Something does not work."""
    return Probe(name, "fail", finding, effect, remedy)


def render(probes: Sequence[Probe], style: Style) -> list[str]:
    states = {"pass": "pass", "warn": style.notice("warn"), "fail": style.match("fail")}
    lines = []
    for probe in probes:
        lines.append(f"{states[probe.state]} {style.name(probe.name)}: {style.code(probe.finding)}")
        if probe.state != "pass":
            lines.append(f"     effect: {style.code(probe.effect)}")
            lines.append(f"     remedy: {style.code(probe.remedy)}")
    counts = Counter[str](probe.state for probe in probes)
    return [*lines, ", ".join(f"{counts[state]} {state}" for state in states if counts[state])]


T = TypeVar("T")


def gathered(sources: Iterable[Callable[[T], Iterable[Probe]]], subject: T) -> list[Probe]:
    """One source that meets a broken disk must not hide what the others find."""
    probes: list[Probe] = []
    for source in sources:
        try:
            probes += source(subject)
        except OSError as error:
            name = source.__name__.replace("_", " ")
            probes.append(failed(name, str(error), "this was not probed", "mend that, and retry"))
    return probes
