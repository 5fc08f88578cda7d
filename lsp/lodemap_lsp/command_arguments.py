"""Read what an editor gives a command."""

from typing import TypeVar

import msgspec
from pygls.exceptions import JsonRpcInvalidParams

T = TypeVar("T")


def only_argument(given: tuple[object, ...], shape: type[T], form: str) -> T:
    """`form` is how an error spells the shape."""
    try:
        (argument,) = msgspec.convert(given, tuple[shape])  # type: ignore[valid-type]
    except msgspec.ValidationError as error:
        raise JsonRpcInvalidParams(f"give one argument, {form}: {error}") from None
    return argument
