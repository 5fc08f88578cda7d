"""Spell the specifier of a file in the style of another specifier.

`@/cart/total.js` for `src/cart/total.ts` has a head, `@/`, and an ending, `.js` for `.ts`. Another
file's is made of the same head, or else of another alias, with each of the tails of its path. The
first that module lookup takes to that file is it, and a relative path is the last resort.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from lodemap_index.languages.typescript.file_lookup import FileLookup, without_suffix
from lodemap_index.languages.typescript.specifiers import is_path
from lodemap_index.refactor.moves.typescript.layout import dotted, relative

_ENDING = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?\Z|\.(?:vue|svelte|astro|json)\Z")
_IMPLIED = (".ts", ".tsx", ".js", ".jsx", ".d.ts")
_COMPILED = {".ts": ".js", ".tsx": ".js", ".mts": ".mjs", ".cts": ".cjs"}


class Model(NamedTuple):
    """A specifier as somebody wrote it, and the file that it led to."""

    specifier: str
    target: str


def stem_and_ending(path: str) -> tuple[str, str]:
    """The ending is empty unless a specifier may leave it out or put another for it."""
    found = _ENDING.search(path)
    return (path[: found.start()], found[0]) if found else (path, "")


def spelled(lookup: FileLookup, importer: str, target: str, model: Model) -> str:
    specifier, suffix = without_suffix(model.specifier)
    forms = _forms(Model(specifier, model.target), target)
    folder = posixpath.dirname(importer)
    paths = [_as_path(folder, form, specifier) for form in forms]
    named: list[str] = []
    if not is_path(specifier):
        named += _with_heads(_heads(specifier, model.target), forms)
        if stem_and_ending(target)[1] == stem_and_ending(model.target)[1]:
            named.insert(0, specifier)
    candidates = _then_aliases(lookup, importer, target, named, forms, is_path(specifier))
    for candidate in candidates:
        if lookup.file(importer, candidate) == target and not lookup.is_barred(importer, candidate):
            return candidate + suffix
    return (
        next((path for path in paths if lookup.file(importer, path) == target), paths[0]) + suffix
    )


def _then_aliases(
    lookup: FileLookup,
    importer: str,
    target: str,
    first: list[str],
    forms: list[str],
    is_relative: bool,
) -> Iterator[str]:
    yield from first
    if is_relative and lookup.package_of(importer) == lookup.package_of(target):
        return
    patterns = list(dict.fromkeys(lookup.patterns(importer, target)))
    heads = [pattern.partition("*")[0] for pattern in patterns if pattern.find("*") > 0]
    exact = [pattern for pattern in patterns if "*" not in pattern]
    for form in forms:
        yield from sorted([*exact, *_with_heads(heads, [form])], key=lambda each: each.count("/"))


def _forms(model: Model, target: str) -> list[str]:
    """The target's path with the endings that the model's style gives it, the best first."""
    (old_stem, old_ending), (stem, ending) = map(stem_and_ending, (model.target, target))
    written_stem, written = stem_and_ending(model.specifier)
    names_file = posixpath.basename(written_stem) == posixpath.basename(old_stem)
    compiled = _COMPILED.get(ending.removeprefix(".d"), ending)
    if not ending or not old_ending:
        return [target]
    if written and names_file:
        if written == old_ending and written.removeprefix(".d") in _COMPILED:
            return [target]
        return [stem + (".jsx" if (written, ending) == (".jsx", ".tsx") else compiled), target]
    if ending not in _IMPLIED and ending != old_ending:
        return [stem + compiled]
    spells_index = names_file and posixpath.basename(old_stem) == "index"
    if posixpath.basename(stem) == "index" and not spells_index:
        return [posixpath.dirname(stem) + "/", stem, stem + compiled]
    return [stem, stem + compiled]


def _as_path(folder: str, form: str, model: str) -> str:
    if not form.endswith("/"):
        name = posixpath.basename(form)
        return dotted(posixpath.normpath(f"{relative(folder, posixpath.dirname(form))}/{name}"))
    return dotted(relative(folder, form[:-1])) + ("/" if model.endswith("/") else "")


def _heads(specifier: str, target: str) -> list[str]:
    """Each start of a specifier that ends in a slash, and nothing if it goes by `baseUrl`."""
    heads = [specifier[: slash.end()] for slash in re.finditer("/", specifier)]
    is_from_base = f"/{stem_and_ending(specifier)[0]}" in f"/{target}"
    return [*heads, ""] if is_from_base else heads


def _with_heads(heads: list[str], forms: list[str]) -> Iterator[str]:
    for form in forms:
        steps = form.strip("/").split("/")
        for head in heads:
            yield from (head + "/".join(steps[first:]) for first in reversed(range(len(steps))))
