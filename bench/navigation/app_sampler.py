"""Draw an application's gold set from every name in its code, and from its fields too."""

from __future__ import annotations

import random
from collections import Counter
from typing import Any

from bench.common.lsp_client import Site
from bench.navigation import make_gold
from bench.navigation.library_sites import declaration_files, module_of, word_at

SITES, MOST_LOCALS, MOST_PER_TARGET = 400, 40, 6
QUOTAS = {"method": 25, "field": 35, "other": 20}


class Sampler(make_gold.Sampler):
    def definitions(self) -> list[dict[str, Any]]:
        pool = list(self.code.values())
        random.Random(self.seed).shuffle(pool)
        rows: list[dict[str, Any]] = []
        drawn: Counter[object] = Counter()
        for index, word in enumerate(pool):
            if index % 300 == 0:
                self._resolve(w.site for w in pool[index : index + 300])
            row = None if self._is_declaration(word.site) else self._row(word)
            if not row or drawn[str(row["accept"])] >= MOST_PER_TARGET:
                continue
            if row["tag"] != "local" or drawn["local"] < MOST_LOCALS:
                drawn.update((str(row["accept"]), row["tag"]))
                rows.append({"name": word.text, "at": word.site, **row})
            if len(rows) == SITES:
                break
        return sorted(rows, key=lambda row: row["at"])

    def _row(self, word: make_gold.Word) -> dict[str, Any] | None:
        targets = [t for t in self.answers[word.site] if t[1:] != (0, 0)]
        if ours := [t for t in targets if t.path in self.outline and t in self.code]:
            if self.client.language == "rust" and self.code[ours[0]].text != word.text:
                return None  # rust-analyzer takes `into` to a `from`, and `to_string` to a `fmt`.
            accepted = sorted({s[:2] for t in ours for s in self._overloads(t)})
            return {"tag": self._tag(word, ours[0]), "accept": accepted}
        tag, modules = "library", set()
        for target in targets:
            found = module_of(self.client.language, target.path)
            if found and word_at(self.client.root, target) == word.text:
                tag = "standard" if found[0] == "standard" else tag
                stubs = declaration_files(self.client.root / target.path)
                places = [found, *(module_of(self.client.language, str(stub)) for stub in stubs)]
                modules.update(place[1] for place in places if place)
        return {"tag": tag, "accept": sorted(modules)} if modules else None

    def references(self) -> list[dict[str, Any]]:
        make_gold.KINDS |= dict.fromkeys((7, 8, 13, 14), "field")
        pool = [s for s in self.symbols.values() if s.kind in make_gold.KINDS]
        pool = [s for s in pool if s.word.site in self.code and not s.word.text.endswith("__")]
        random.Random(self.seed).shuffle(pool)
        rows: list[dict[str, Any]] = []
        seen: set[Site] = set()
        left = dict(QUOTAS)
        for symbol in pool:
            kind = make_gold.KINDS[symbol.kind]
            is_member = symbol.parent is not None or kind == "method"  # Go's have no parent.
            kind = kind if is_member and kind in left else "other"
            if left[kind] and symbol.word.site not in seen and (row := self._uses(symbol, seen)):
                left[kind] -= 1
                rows.append(row | {"kind": kind})
        return sorted(rows, key=lambda row: row["at"])
