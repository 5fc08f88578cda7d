"""Group failures by their cause."""

import re
from collections.abc import Sequence

from lodemap_verify import ids
from lodemap_verify.records import Cluster, Failure

_LONGEST_MESSAGE = 160
_VALUES = re.compile(r"""0x[0-9a-f]+|'[^']*'|"[^"]*"|[-+\d.]*\d|/[\w./-]+""", re.IGNORECASE)
_EXCEPTION = re.compile(r"([A-Za-z_][\w.]*)(:|$)")
_LEAD_IN = re.compile(r"(?:.*:|.*\)|Assert\S* Failure.*)$")


def headline(message: str) -> str:
    """A message on one line. A first line that only leads in takes the next ones along."""
    lines = [" ".join(line.split()) for line in message[:4000].split("\n") if line.strip()]
    is_lead_in = lines and _LEAD_IN.match(lines[0]) and not lines[0].startswith("assert ")
    text = " ".join(lines[: 3 if is_lead_in else 1]) or "failed, with no message"
    return text if len(text) <= _LONGEST_MESSAGE else f"{text[: _LONGEST_MESSAGE - 1]}…"


def grouped(failures: Sequence[Failure]) -> list[list[Failure]]:
    """Biggest first. A cause is the line that raised; tests' lines that say the same are one."""
    groups: dict[tuple[str, str], list[Failure]] = {}
    causes: dict[tuple[str, str], tuple[str, str]] = {}
    for failure in failures:
        is_in_test = failure.place.rpartition(":")[0] in ("", ids.file_of(failure.test))
        shape = _VALUES.sub("_", failure.message)
        line = failure.place, _kind(failure.message) if failure.place else shape
        cause = causes.setdefault(line, ("", shape) if is_in_test else line)
        groups.setdefault(cause, []).append(failure)
    return sorted(groups.values(), key=lambda group: (-len(group), group[0].test))


def _kind(message: str) -> str:
    """The exception's name. pytest leaves out that of some failed assertions."""
    found = _EXCEPTION.match(message)
    return found[1] if found and found[1] != "AssertionError" else ""


def summary(group: Sequence[Failure], most_tests: int) -> Cluster:
    named = [failure.test for failure in group[:most_tests]]
    return Cluster(group[0].message, len(group), named, group[0].place)
