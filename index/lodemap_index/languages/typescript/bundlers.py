"""The aliases in the settings of Vite, webpack, Rollup, Jest, Babel and their kin."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from lodemap_index.languages.spec import FileTree
from lodemap_index.languages.typescript.config_scripts import (
    Script,
    Token,
    Tokens,
    expression,
    items,
    properties,
)
from lodemap_index.languages.typescript.specifiers import mapped
from lodemap_index.lowering.manifests import upwards

CONFIGS = (
    r"([^/]*\.conf(ig)?(\.[\w-]+)?|webpack[^/]*|config-overrides|\.babelrc|\.storybook/main"
    r"|webpack/[^/]+)\.([cm]?[jt]s|json)|\.babelrc|package\.json"
)
_CONFIG = re.compile(rf"(?:^|/)(?:{CONFIGS})$")
_SETTINGS_FOLDERS = re.compile(r"((^|/)(build|configs?|scripts|webpack|\.storybook|\.config))+$")
"""A config in one of these is for the folder above."""
_TABLE = re.compile(r"alias(es)?|\w+Alias(es)?|moduleNameMapper")
_PLAIN_REGEX = re.compile(r"\^?((?:[\w@~#/-]|\\[^\w\s])+)(\(\.[*+]\))?(\$)?")
_GROUP = re.compile(r"[$\\]1")
_LARGEST_CONFIG, _MOST_TABLES = 100_000, 50


class Alias(NamedTuple):
    pattern: str
    """With a `*`, as in a tsconfig's `paths`."""
    target: str | None
    """None if only running the script would tell."""


class Target(NamedTuple):
    path: str | None
    bases: tuple[str, ...]
    """The folders that it may start from, the likeliest first."""


class BundlerAliases:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree
        self._aliases: dict[str, list[Alias]] = {}

    def targets(self, folder: str, specifier: str) -> list[Target]:
        """What the nearest configs that have an alias for a specifier make of it."""
        for home in upwards(folder):
            found = [
                Target(None if target is None else fitting[0], (posixpath.dirname(config), home))
                for config in self._configs.get(home, ())
                for pattern, target in self._aliases_in(config)
                if (fitting := mapped({pattern: target or ""}, specifier))
            ]
            if found:
                return found
        return []

    def patterns(self, folder: str) -> list[str]:
        """Those of all the aliases that may hold in a folder."""
        configs = [config for home in upwards(folder) for config in self._configs.get(home, ())]
        return [alias.pattern for config in configs for alias in self._aliases_in(config)]

    def _aliases_in(self, config: str) -> list[Alias]:
        if config not in self._aliases:
            text = self._tree.text(config)[:_LARGEST_CONFIG]
            has_any = any(word in text for word in ("alias", "Alias", "moduleNameMapper"))
            self._aliases[config] = list(_aliases(Script(text))) if has_any else []
        return self._aliases[config]

    @cached_property
    def _configs(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted(filter(_CONFIG.search, self._tree.paths)):
            folder = posixpath.dirname(path)
            is_own = path.endswith("package.json") or (
                posixpath.join(folder, "package.json") in self._tree.paths
            )
            found[folder if is_own else _SETTINGS_FOLDERS.sub("", folder)].append(path)
        return found


def _aliases(script: Script) -> Iterator[Alias]:
    tokens = script.tokens
    tables = [at for at, token in enumerate(tokens) if _TABLE.fullmatch(token.value)]
    for at in tables[:_MOST_TABLES]:
        for key, value in _entries(tokens, at + 1):
            target = script.path(value)
            if key.kind == "regex":
                yield from _by_regex(key.text[1:].rpartition("/")[0], target)
            elif key.value.startswith("^") or tokens[at].value == "moduleNameMapper":
                yield from _by_regex(key.value, target and target.replace("<rootDir>", "."))
            else:
                yield from _by_name(key.value, target)


def _entries(tokens: Tokens, at: int) -> Iterator[tuple[Token, Tokens]]:
    """The keys and values that follow the word `alias`."""
    match [token.text for token in tokens[at : at + 4]]:
        case [":" | "=", "{" | "[", *_]:
            yield from _listed(tokens, at + 1)
        case ["(", "{", *_]:
            inner = properties(tokens, at + 1).get("entries")  # As Rollup's plug-in takes them.
            if inner and inner[0].text in ("{", "["):
                yield from _listed(inner, 0)
            else:
                yield from _listed(tokens, at + 1)
        case ["[", _, "]", "="]:
            yield tokens[at + 1], expression(tokens, at + 4)
        case [".", _, "=", _]:
            yield tokens[at + 1], expression(tokens, at + 3)
    # webpack-chain's `.set(key, value)`, any number of times.
    while [token.text for token in tokens[at : at + 3]] == [".", "set", "("]:
        arguments = list(items(tokens, at + 2))
        if len(arguments) != 2:
            return
        yield arguments[0][0], arguments[1]
        at += len(arguments[0]) + len(arguments[1]) + 5


def _listed(tokens: Tokens, opening: int) -> Iterator[tuple[Token, Tokens]]:
    """Those of an object, or of an array of `{ find, replacement }`."""
    if tokens[opening].text == "[":
        for item in items(tokens, opening):
            fields = properties(item, 0) if item[0].text == "{" else {}
            if key := fields.get("find") or fields.get("name"):
                yield key[0], fields.get("replacement") or fields.get("alias", ())
    else:
        for name, value in properties(tokens, opening).items():
            yield Token("name", name, False), value


def _by_name(key: str, target: str | None) -> Iterator[Alias]:
    if key.endswith("$") and key != "$":  # webpack's mark for an exact match.
        yield Alias(key[:-1], target)
    elif "*" in key:
        yield Alias(key, target)
    else:
        yield Alias(key.rstrip("/"), target)
        yield Alias(f"{key.rstrip('/')}/*", target and f"{target}/*")


def _by_regex(regex: str, target: str | None) -> Iterator[Alias]:
    """Only a fixed start is understood, with or without a group for the rest."""
    if plain := _PLAIN_REGEX.fullmatch(regex):
        start = plain[1].replace("\\", "")
        if plain[2]:
            yield Alias(f"{start}*", target and _GROUP.sub("*", target))
        elif plain[3]:
            yield Alias(start, target)
        else:
            yield Alias(f"{start}*", None if target is None else f"{target}*")
