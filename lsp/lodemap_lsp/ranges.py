"""Folding and selection ranges."""

from collections.abc import Callable

HANDLERS: dict[str, Callable[..., object]] = {}
