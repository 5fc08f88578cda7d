"""Tell whether an edit spoils a file of JSON, TOML or YAML."""

import json
import re
import tomllib
from collections.abc import Callable

from lodemap_base.optional_parts import YAML

_LARGEST = 500_000
_NOT_PLAIN = re.compile(rb"\{[{%]|<%|(?<!:)//|/\*")


def _yaml(text: str) -> None:
    import yaml

    try:
        # Only the syntax: tags such as `!Ref` are the application's own.
        list(yaml.parse(text, yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise ValueError(str(error).replace('in "<unicode string>", ', "at ")) from None


_PARSERS: dict[str, Callable[[str], object]] = {
    "json": json.loads,
    "toml": tomllib.loads,
    "yaml": _yaml,
    "yml": _yaml,
}


def lacks_parser(path: str) -> bool:
    return _PARSERS.get(path.rpartition(".")[2].lower()) is _yaml and YAML.is_missing


def new_data_error(path: str, old: bytes, new: bytes) -> str:
    """Empty where the file did not parse before either, as with comments or a template's tags."""
    parse = _PARSERS.get(path.rpartition(".")[2].lower())
    if parse is None or len(new) > _LARGEST or not new or (not old and _NOT_PLAIN.search(new)):
        return ""
    error = _error_in(parse, new)
    is_jsonc = parse is json.loads and (b"//" in new or b"/*" in new) and "config" in path
    return "" if not error or is_jsonc or (old and _error_in(parse, old)) else error


def _error_in(parse: Callable[[str], object], text: bytes) -> str:
    try:
        parse(text.decode())
    except (ValueError, RecursionError) as error:
        return " ".join(str(error).split())
    return ""
