"""Why a path is not indexed."""

from typing import Literal

from msgspec import Struct

Cause = Literal[
    "ignored",
    "vendor or build",
    "nested repository",
    "link",
    "special file",
    "unreadable",
    "undecodable",
    "binary",
    "minified",
    "oversized",
    "secret",
]

_INCLUDE = "list it under `include` in .lodemap.toml to index it"
_ADVICE: dict[Cause, str] = {
    "ignored": _INCLUDE,
    "vendor or build": _INCLUDE,
    "minified": _INCLUDE,
    "nested repository": "it is a workspace of its own, so give it as the root",
    "link": "links are not followed",
    "oversized": "raise `max_file_bytes` in .lodemap.toml to index it",
    "secret": "set `index_secrets = true` in config.toml in lodemap's home to index it",
}


class Skip(Struct, frozen=True, array_like=True, gc=False):
    cause: Cause
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.cause} ({self.detail})" if self.detail else self.cause

    @property
    def explained(self) -> str:
        return f"{self}; {_ADVICE[self.cause]}" if self.cause in _ADVICE else str(self)
