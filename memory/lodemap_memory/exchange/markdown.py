"""A note as Markdown with front matter. Reading forgives what people type."""

import re
from collections.abc import Mapping
from typing import Any

from lodemap_base.optional_parts import YAML
from lodemap_memory.errors import Rejected

_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_OPENING = re.compile(r"\s*---[ \t]*\n\s*[\w-]+[ \t]*:")
_KEY = re.compile(r"^(?=[\w-]+[ \t]*:)", re.MULTILINE)
_PROSE_KEYS = ("title", "name", "description")
_SURROGATE = re.compile(r"\\(?:u|U0000)[Dd][89A-Fa-f]\w\w")
_LONGEST_FRONT = 200_000


def parse(document: str) -> tuple[dict[str, Any], str]:
    """The front matter, with every plain value as text and every key in lower case; the body."""
    found = _FRONT.match(document)
    if found is None:
        if _OPENING.match(document):
            raise Rejected("its front matter has no closing `---`")
        return {}, document
    if len(found[1]) > _LONGEST_FRONT:
        raise Rejected(f"its front matter is over {_LONGEST_FRONT} characters")
    _require_yaml()
    fields = dict(_field(entry) for entry in _KEY.split(found[1])[1:])
    return (fields, document[found.end() :]) if fields or not found[1].strip() else ({}, document)


def _require_yaml() -> None:
    if YAML.is_missing:
        raise Rejected(f"a note in Markdown needs PyYAML, which is not installed; {YAML.remedy}")


def _field(entry: str) -> tuple[str, Any]:
    """Each key is read alone, so that one that is not YAML costs no other."""
    import yaml

    key, _, rest = entry.partition(":")
    key, plain = key.strip().lower(), " ".join(rest.split())
    # YAML would cut `Fix #12` short, and make a list of `[draft] Plan`.
    if key in _PROSE_KEYS and not plain.startswith(("'", '"', "|", ">")):
        return key, " ".join(re.sub(r"\n#.*|[ \t]# .*", "", rest).split())
    if key == "tags" and re.match(r"#\w", plain):
        return key, plain.replace(",", " ").split()
    try:
        # Half a surrogate pair, which an escape can give, could be neither stored nor sent.
        rest = _SURROGATE.sub("?", rest)
        return key, yaml.load(f"key: {rest}".expandtabs(2), yaml.BaseLoader)["key"]
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return key, plain


def compose(fields: Mapping[str, Any], body: str) -> str:
    _require_yaml()
    import yaml

    given = {key: value for key, value in fields.items() if value not in ("", [], None)}
    front = yaml.safe_dump(given, sort_keys=False, allow_unicode=True, width=10_000)
    return f"---\n{front if given else ''}---\n\n{body}\n"


def file_name(title: str, key: str) -> str:
    """Safe on any file system, and distinct where titles differ only in case."""
    words = re.findall(r"[a-z0-9]+", title.lower())[:6]
    return "-".join([*words, key])[-80:] + ".md"
