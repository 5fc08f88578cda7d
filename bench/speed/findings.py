"""What a part of the benchmark hands back."""

from __future__ import annotations

from typing import NamedTuple

from bench.common.timing import Row


class Findings(NamedTuple):
    rows: list[Row]
    """For the first table: what a user does most."""
    further: list[Row]
    notes: list[str]
    """What a reader of the figures has to know about this run."""
