"""Next.js: a file's place under `app/` or `pages/` is its route."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.typescript import paths
from lodemap_index.frameworks.typescript.packages import LANGUAGE
from lodemap_index.model.declarations import MODULE_BINDING
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl, ModuleValue
from lodemap_index.wiring import flow, url_patterns
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.routes import ANY, METHODS, Place, Route
from lodemap_index.wiring.strings import string

_EXTENSIONS = ("tsx", "ts", "jsx", "js")
_CONFIG = re.compile(r"(.*/)?(next\.config\.[cm]?[jt]s|package\.json)")
_DEPENDS = re.compile(rb'"next"\s*:\s*"')
_SEGMENT = re.compile(r"\[+(\.\.\.)?([^\]]+)\]+")
_AROUND = ("layout", "template", "loading", "error")
_SPECIAL = ("_app", "_document", "_error", "404", "500")
_LOADERS = ("getServerSideProps", "getStaticProps", "getStaticPaths", "generateMetadata")


class Next(Framework):
    def routes(self, code: Code) -> Iterator[Route]:
        for root in _roots(code):
            yield from _Application(code, root).routes()


@remembered
def _roots(code: Code) -> list[str]:
    """The applications' folders, each with its last slash."""
    named = filter(None, map(_CONFIG.fullmatch, code.snapshot.ordered))
    found = (m for m in named if m[2] != "package.json" or _DEPENDS.search(code.text(m[0])))
    return list(dict.fromkeys(each[1] or "" for each in found))


class _Application:
    def __init__(self, code: Code, root: str) -> None:
        self._code, self._root = code, root
        configs = [path for path in code.snapshot.code if path.startswith(f"{root}next.config.")]
        options = {pair.text: pair.value for pair in code.find(configs, "pair") if _is_option(pair)}
        # A path that only the environment gives is taken to be unset.
        self._base = string(code, options.get("basePath"))
        self._base = self._base if self._base.startswith("/") else ""
        listed = options.get("pageExtensions")
        extensions = paths.texts_of(code, Source(listed)) if listed else _EXTENSIONS
        ending = re.compile(rf"(.*?)\.({'|'.join(map(re.escape, extensions))})")
        files = [
            p
            for p in code.snapshot.ordered
            if p.startswith(root) and not is_test_file(p.rpartition("/")[2])
        ]
        self._files = {
            m[1]: m[0] for m in map(ending.fullmatch, files) if m and not m[1].endswith(".d")
        }
        self._middleware = list(self._read_middleware())

    def routes(self) -> Iterator[Route]:
        for name, read in ("app", self._in_app), ("pages", self._in_pages):
            for top in f"{self._root}{name}/", f"{self._root}src/{name}/":
                inside = [stem for stem in self._files if stem.startswith(top)]
                yield from _with_slots(
                    [e for stem in inside for e in read(top, stem[len(top) :].split("/"))]
                )
                if inside:
                    break

    def _in_app(self, top: str, names: list[str]) -> Iterator[Route]:
        *folders, name = names
        if name not in ("page", "route") or any(f.startswith(("_", "(.")) for f in folders):
            return
        stem = top + "/".join(names)
        segments = [each.replace("%5F", "_") for each in folders if not each.startswith(("(", "@"))]
        if name == "route":
            for method in METHODS:
                yield from self._served(stem, method, method, segments, ())
            return
        above = [posixpath.join(top, *folders[:depth]) for depth in range(len(folders) + 1)]
        layouts = [posixpath.join(folder, each) for folder in above for each in _AROUND]
        yield from self._page(stem, segments, layouts)

    def _in_pages(self, top: str, names: list[str]) -> Iterator[Route]:
        stem, segments = top + "/".join(names), names[:-1] if names[-1] == "index" else names
        if names[0] == "api":
            yield from self._served(stem, "default", ANY, segments, ())
        elif names[0] not in _SPECIAL:
            yield from self._page(stem, segments, [f"{top}_app", f"{top}_document"])

    def _page(self, stem: str, segments: list[str], layouts: Sequence[str]) -> Iterator[Route]:
        through = [decl for each in layouts for decl in self._exported(each, "default")]
        through += [decl for name in _LOADERS for decl in self._exported(stem, name)]
        return self._served(stem, "default", "GET", segments, through)

    def _served(
        self, stem: str, name: str, method: str, segments: list[str], through: Sequence[Decl]
    ) -> Iterator[Route]:
        if self._code.language_of(path := self._files[stem]) != LANGUAGE:
            yield from self._at(segments, Route(method, "", Place(path, 0, 0)), through)  # MDX
            return
        unit = self._code.query.unit(path)
        own = [Decl(unit, n) for n in unit.scopes[unit.facts.exports].names.get(name, ())]
        handler = next(iter(self._exported(stem, name)), None)
        if handler or any(each.binding.end for each in own):
            declared = handler if handler and handler.unit is unit else next(iter(own), None)
            place = Place(
                path, *((declared.binding.at, declared.binding.end) if declared else (0, 0))
            )
            yield from self._at(segments, Route(method, "", place, handler), through)

    def _at(self, segments: list[str], route: Route, through: Sequence[Decl]) -> Iterator[Route]:
        is_optional = bool(segments) and segments[-1].startswith("[[")
        for listed in [segments, segments[:-1]] if is_optional else [segments]:
            pattern = "/" + _SEGMENT.sub(_parameter, "/".join(listed))
            before = [decl for decl, prefix in self._middleware if paths.covers(prefix, pattern)]
            whole = paths.joined(self._base, pattern)
            yield replace(route, pattern=whole, through=(*before, *through))

    def _exported(self, stem: str, name: str) -> list[Decl]:
        code, path = self._code, self._files.get(stem)
        if path is None or code.language_of(path) != LANGUAGE:
            return []
        found = code.r.member((ModuleValue(code.query.unit(path)),), name).decls
        return [decl for decl in found if decl.number != MODULE_BINDING][-1:]

    def _read_middleware(self) -> Iterator[tuple[Decl, str]]:
        """With the paths of its `matcher`, each as far as it is plain."""
        code = self._code
        for folder, name in product(("", "src/"), ("middleware", "proxy")):
            stem = f"{self._root}{folder}{name}"
            configs = [code.term_of(each) for each in self._exported(stem, "config")]
            matchers = filter(None, (flow.entry(code, each, "matcher") for each in configs))
            texts = [text for each in matchers for text in paths.texts_of(code, Source(each))]
            for decl in self._exported(stem, name) or self._exported(stem, "default"):
                yield from ((decl, re.split(r"/?[^\w/-]", text)[0]) for text in texts or [""])


def _with_slots(routes: list[Route]) -> Iterator[Route]:
    """A slot's page is shown with the page that has its path, if one has."""
    main = {route.pattern for route in routes if "/@" not in route.place.path}
    slots: dict[str, tuple[Decl, ...]] = defaultdict(tuple)
    for route in routes:
        if "/@" in route.place.path and route.handler:
            slots[route.pattern] += (route.handler,)
    for route in routes:
        if "/@" not in route.place.path or route.pattern not in main:
            yield replace(route, through=route.through + slots[route.pattern])


def _is_option(pair: Term) -> bool:
    """Not a key of a rewrite or a redirect, which a function gives."""
    return pair.parent is not None and pair.parent.keyword("source") is None


def _parameter(found: re.Match[str]) -> str:
    return url_patterns.parameter(found[2].replace("-", "_"), spans_slashes=bool(found[1]))


FRAMEWORK = Next()
