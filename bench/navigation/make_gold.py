"""Sample a corpus and record what a compiler-grade language server says about it.

    python -m bench.navigation.make_gold npm:rxjs@7.8.1 --root src --language typescript \\
        --oracle "TypeScript 5.9.3" --out bench/navigation/libraries/rxjs.json \\
        -- python bench/navigation/oracles/oracle.py typescript

Lines and UTF-16 columns are 0-based, as in LSP. The gold file holds:

definitions  Use sites, each with the lines that are accepted as its definition, and a tag:
             `local`, `member` (after a dot or arrow, a keyword argument, a literal's key)
             or `name` (module-level or imported, whether qualified or not).
references   Declarations, each with three sets of sites. `uses` must be found. `optional`
             ones count neither way: declarations, links in comments, aliases. `undecided`
             ones spell the same name where the oracle resolves nothing. `indirect` counts
             the uses whose own definition is elsewhere, such as calls through an interface.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from bench.common.corpus import copy_root
from bench.common.lsp_client import Client, RequestFailed, Site
from bench.navigation.lexer import LANGUAGES, Word, words

USE_SITES, LOCAL_SHARE, MAX_PER_TARGET = 300, 0.15, 10
DECLARATIONS, MAX_USES = 80, 400
KINDS = {5: "class", 6: "method", 10: "class", 11: "class", 12: "function", 23: "class"}
CONTAINERS = {2, 3, 4, 5, 10, 11, 19, 23}  # Modules, types and Rust's impl blocks.
FIELDS = {7, 8}


@dataclass(frozen=True)
class Symbol:
    """A top-level declaration or a member, from the oracle's outline of a file."""

    word: Word
    kind: int  # An LSP SymbolKind.
    lines: range
    parent: int | None  # The line on which the enclosing symbol starts.


class Sampler:
    """Draws seeded samples from the corpus that `client` is serving."""

    def __init__(self, client: Client, exclude: list[str], seed: int) -> None:
        self.client, self.seed = client, seed
        language = LANGUAGES[client.language]
        found = (p for p in client.root.rglob("*") if p.suffix in language.suffixes and p.is_file())
        paths = sorted(p.relative_to(client.root).as_posix() for p in found)
        self.paths = [p for p in paths if not any(fnmatch(p, glob) for glob in exclude)]
        self.words: dict[Site, Word] = {}
        self.by_line: dict[tuple[str, int], list[Word]] = defaultdict(list)
        for path in self.paths:
            source = (client.root / path).read_bytes().decode(errors="replace")
            for word in words(path, source, language):
                self.words[word.site] = word
                self.by_line[path, word.site.line].append(word)
        skipped = set(language.skipped.split())
        self.code = {
            s: w for s, w in self.words.items() if w.within == "code" and w.text not in skipped
        }
        self.answers: dict[Site, list[Site]] = {}
        client.open(self.paths[0])
        client.wait_idle(quiet=5, limit=600)
        self.outline = {path: list(self._outline(path)) for path in self.paths}
        self.symbols = {s.word.site: s for outline in self.outline.values() for s in outline}
        client.wait_idle(quiet=3, limit=600)

    def definitions(self) -> list[dict[str, Any]]:
        """Sample use sites whose definition is an identifier inside the corpus."""
        pool = list(self.code.values())
        random.Random(self.seed).shuffle(pool)
        rows: list[dict[str, Any]] = []
        drawn: Counter[Site | str] = Counter()
        for index, word in enumerate(pool):
            if index % 500 == 0:
                self._resolve(w.site for w in pool[index : index + 500])
            targets = [t for t in self.answers[word.site] if t.path in self.outline]
            named = [t for t in targets if t in self.code and (t.line, t.column) != (0, 0)]
            if not named or self._is_declaration(word.site):
                continue
            target = min(
                named, key=lambda t: (self.code[t].text != word.text, t not in self.symbols)
            )
            tag = self._tag(word, target)
            if drawn[target] >= MAX_PER_TARGET or (
                tag == "local" and drawn[tag] >= USE_SITES * LOCAL_SHARE
            ):
                continue
            drawn.update((target, tag))
            accepted = sorted({s[:2] for t in targets for s in self._overloads(t)})
            rows.append({"name": word.text, "tag": tag, "at": word.site, "accept": accepted})
            if len(rows) == USE_SITES:
                break
        return sorted(rows, key=lambda row: row["at"])

    def references(self) -> list[dict[str, Any]]:
        """Sample declarations with at least two uses; half are methods where there are enough."""
        pool = [s for s in self.symbols.values() if s.kind in KINDS and s.word.site in self.code]
        pool = [s for s in pool if not s.word.text.endswith("__")]
        if self.client.language == "c":  # clangd outlines an enum's constants as enums.
            pool = [s for s in pool if s.parent is None]
        random.Random(self.seed).shuffle(pool)
        rows: list[dict[str, Any]] = []
        seen: set[Site] = set()
        for methods, quota in (True, DECLARATIONS // 2), (False, DECLARATIONS):
            for symbol in pool:
                wanted = len(rows) < quota and (KINDS[symbol.kind] == "method") == methods
                if wanted and symbol.word.site not in seen and (row := self._uses(symbol, seen)):
                    rows.append(row)
        return sorted(rows, key=lambda row: row["at"])

    def _uses(self, symbol: Symbol, seen: set[Site]) -> dict[str, Any] | None:
        at, name = symbol.word.site, symbol.word.text
        found = set(self.client.references(at))
        uses = {
            s
            for s in found
            if (w := self.words.get(s)) and w.text == name and w.within != "comment"
        }
        uses -= self.symbols.keys()
        if not 2 <= len(uses) <= MAX_USES:
            return None
        namesakes = {s for s, word in self.code.items() if word.text == name}
        self._resolve(namesakes | uses)
        uses = {s for s in uses if not self._is_declaration(s)}
        if len(uses) < 2:
            return None
        own = {at, *self._overloads(at)}
        optional = (found | own | set(self.client.references(at, declarations=True))) - uses
        seen |= optional
        rest = namesakes - uses - optional - self.symbols.keys()
        # The oracle's two answers can disagree: a site leads here yet is not listed.
        undecided = {s for s in rest if not self.answers[s] or own & set(self.answers[s])}
        sets = {"uses": uses, "optional": optional, "undecided": undecided}
        indirect = sum(not own & set(self.answers[s]) for s in uses)
        return {"name": name, "kind": KINDS[symbol.kind], "at": at, "indirect": indirect} | {
            key: _by_path(s for s in sites if s.path in self.outline) for key, sites in sets.items()
        }

    def _resolve(self, sites: Iterable[Site]) -> None:
        """Ask for definitions in file order, which spares the oracle reparsing."""
        for site in sorted(set(sites) - self.answers.keys()):
            try:
                self.answers[site] = self._definition(site)
            except RequestFailed as error:
                if "no answer" in str(error):
                    raise
                self.answers[site] = []

    def _definition(self, site: Site) -> list[Site]:
        if self.client.language not in ("c", "cpp"):
            return self.client.locate("definition", site)
        # clangd guesses by spelling in disabled code and macro bodies; symbolInfo never does.
        position = {"line": site.line, "character": site.column}
        params = {"textDocument": self.client.open(site.path), "position": position}
        if not self.client.request("textDocument/symbolInfo", params):
            return []
        return self.client.locate("definition", site) + self.client.locate("declaration", site)

    def _is_declaration(self, site: Site) -> bool:
        return site in self.symbols or site in self.answers[site]

    def _overloads(self, target: Site) -> list[Site]:
        """Every declaration of one symbol; Java's overloads are symbols of their own."""
        symbol = self.symbols.get(target)
        if not symbol or self.client.language not in ("python", "typescript", "c"):
            return [target]
        key = symbol.word.text, symbol.parent
        return [s.word.site for s in self.outline[target.path] if (s.word.text, s.parent) == key]

    def _tag(self, word: Word, target: Site) -> str:
        symbol = self.symbols.get(target)
        top_level = symbol is not None and symbol.parent is None and symbol.kind not in {6, *FIELDS}
        if word.after_dot:
            return "name" if top_level else "member"
        if symbol is None and target.path == word.site.path:
            around = [s.lines for s in self.outline[target.path] if target.line in s.lines]
            if not around or word.site.line in min(around, key=len):
                return "local"
        return "member" if word.before_value and not top_level else "name"

    def _outline(self, path: str) -> Iterator[Symbol]:
        params = {"textDocument": self.client.open(path)}
        items = self.client.request("textDocument/documentSymbol", params) or []
        stack: list[tuple[Any, int | None]] = [(item, None) for item in items]
        while stack:
            item, parent = stack.pop()
            start, extent = item["selectionRange"]["start"], item["range"]
            name = re.split(r"\.|::", item["name"])[-1]  # As in `(*T).name` and `T::name`.
            line = self.by_line[path, start["line"]]
            word = next(
                (w for w in line if w.text == name and w.site.column >= start["character"]), None
            )
            if word:
                lines = range(extent["start"]["line"], extent["end"]["line"] + 1)
                yield Symbol(word, item["kind"], lines, parent)
            if item["kind"] in CONTAINERS:
                stack += [(child, start["line"]) for child in item.get("children") or []]


def _by_path(sites: Iterable[Site]) -> dict[str, list[tuple[int, int]]]:
    grouped = defaultdict(list)
    for site in sorted(sites):
        grouped[site.path].append((site.line, site.column))
    return grouped


def _dump(gold: dict[str, Any]) -> str:
    """Compact JSON with one sample a line, so that diffs stay readable."""
    return json.dumps(gold, separators=(",", ":")).replace('{"name":', '\n{"name":') + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpus", help="a spec that corpus.py understands")
    parser.add_argument("--root", default=".", help="the sub-folder to serve")
    parser.add_argument("--language", required=True, choices=LANGUAGES)
    parser.add_argument("--oracle", required=True, help="the oracle's name and version")
    parser.add_argument(
        "--exclude", action="append", default=[], help="files the oracle cannot judge"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, required=True)
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args, command = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    if not command:
        parser.error("give the oracle's command after --")
    gold = {key: value for key, value in vars(args).items() if key != "out"}
    with tempfile.TemporaryDirectory() as scratch:
        root = copy_root(args.corpus, args.root, Path(scratch, "corpus"))
        with Client(command, root, args.language, timeout=300) as client:
            sampler = Sampler(client, args.exclude, args.seed)
            gold |= {"definitions": sampler.definitions(), "references": sampler.references()}
    args.out.parent.mkdir(parents=True, exist_ok=True)
    args.out.write_text(_dump(gold))
    print(
        f"{args.out}: {len(gold['definitions'])} use sites, {len(gold['references'])} declarations"
    )


if __name__ == "__main__":
    main()
