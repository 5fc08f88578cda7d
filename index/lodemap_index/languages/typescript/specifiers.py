"""The forms of an import's specifier: paths, packages, patterns and the runtimes' own modules."""

import re
from collections.abc import Mapping
from typing import Any

from lodemap_index.languages.rules import word_set
from lodemap_index.lowering.manifests import strings

_PATH = re.compile(r"\.\.?(/|$)")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:")
_VERSIONED = re.compile(r"/?((?:@[^/@]+/)?[^/@]+)(?:@([^/]*))?(/.*)?")
_NODE_MODULES = word_set(
    "assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram"
    " diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector"
    " inspector/promises module net os path path/posix path/win32 perf_hooks process punycode"
    " querystring readline readline/promises repl stream stream/consumers stream/promises"
    " stream/web string_decoder sys timers timers/promises tls trace_events tty url util"
    " util/types v8 vm wasi worker_threads zlib"
)


def is_path(specifier: str) -> bool:
    return bool(_PATH.match(specifier))


def is_standard(specifier: str) -> bool:
    """Whether the runtime answers it: a module of Node's, or a URL such as `bun:test`."""
    return specifier in _NODE_MODULES or bool(_SCHEME.match(specifier))


def split(specifier: str) -> tuple[str, str]:
    """A package's name, and the path inside it."""
    segments = specifier.split("/")
    count = 2 if specifier.startswith("@") else 1
    return "/".join(segments[:count]), "/".join(segments[count:])


def without_version(specifier: str) -> tuple[str, str]:
    """`@scope/name@^1/inside` as `@scope/name/inside`, and its range of versions."""
    found = _VERSIONED.fullmatch(specifier)
    return (found[1] + (found[3] or ""), found[2] or "") if found else (specifier, "")


def mapped(patterns: Mapping[str, Any], specifier: str) -> list[str]:
    """The targets of the pattern that fits best."""
    targets, middle = best_match(patterns, specifier)
    return [target.replace("*", middle) for target in strings(targets)]


def best_match(patterns: Mapping[str, Any], specifier: str) -> tuple[Any, str]:
    """The value of an exact pattern, else of the longest before its `*`; and what the `*` is."""
    if specifier in patterns:
        return patterns[specifier], "*"
    for pattern in sorted(patterns, key=lambda pattern: -pattern.find("*")):
        before, star, after = pattern.partition("*")
        if star and specifier.startswith(before) and specifier[len(before) :].endswith(after):
            return patterns[pattern], specifier[len(before) : len(specifier) - len(after)]
    return None, "*"
