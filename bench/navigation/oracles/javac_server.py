"""The Java oracle: serves JavacIndex.java's view of the current folder over LSP.

A method's references are the sites that javac binds to it. Sites bound to a method that it
overrides, or that overrides it, are given along with the declarations: editors differ there.

Given a classpath as its argument, it follows names into the sources jars and the JDK's src.zip.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from bench.common.lsp_client import Site, frame, read_message
from bench.navigation.oracles.java_sources import Sources

KINDS = {"CLASS": 5, "METHOD": 6, "FIELD": 8, "CONSTRUCTOR": 9, "ENUM": 10, "INTERFACE": 11}
KINDS |= {"ANNOTATION_TYPE": 11, "ENUM_CONSTANT": 22, "RECORD": 23}
OUTSIDE = Site("file:///jdk", 0, 0)  # Stands for any declaration that has no source here.


class Index:
    """Declarations and uses, keyed by the numbers that JavacIndex gives to symbols."""

    def __init__(self, command: list[str], sources: Sources | None = None) -> None:
        self.declared: dict[int, list[Site]] = defaultdict(list)
        self.uses: dict[int, list[Site]] = defaultdict(list)
        self.related: dict[int, list[int]] = defaultdict(list)
        self.at: dict[Site, list[int]] = defaultdict(list)
        self.outline: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for record, symbol, *rest in map(json.loads, subprocess.check_output(command).splitlines()):
            if record == "overrides":
                self.related[symbol].append(rest[0])
                self.related[rest[0]].append(symbol)
                continue
            if record == "outside":
                if sources and (found := sources.find(*rest)):
                    self.declared[symbol].append(found)
                continue
            site = Site(Path(rest[0]).resolve().as_uri(), rest[1], rest[2])
            self.at[site].append(symbol)
            if record == "use":
                self.uses[symbol].append(site)
                continue
            self.declared[symbol].append(site)
            name, kind, last_line = rest[3:]
            if kind in KINDS:
                item = {
                    "name": name,
                    "kind": KINDS[kind],
                    "selectionRange": _range(site, site.line),
                }
                self._nest(item | {"range": _range(site, last_line), "children": []}, site)

    def _nest(self, item: dict[str, Any], site: Site) -> None:
        siblings = self.outline[site.path]
        while siblings and site.line < siblings[-1]["range"]["end"]["line"]:
            siblings = siblings[-1]["children"]
        siblings.append(item)

    def answer(self, method: str, params: Any) -> Any:
        """The result of one request."""
        if not method.startswith("textDocument/"):
            return {"capabilities": {}} if method == "initialize" else None
        uri = params["textDocument"]["uri"]
        if method == "textDocument/documentSymbol":
            return self.outline[uri]
        symbols = self.at[Site(uri, params["position"]["line"], params["position"]["character"])]
        sites = [site for s in symbols for site in self.declared.get(s, [OUTSIDE])]
        if method == "textDocument/references":
            uses = [site for s in symbols[:1] for site in self.uses[s]]
            kin = [site for s in symbols[:1] for r in self.related[s] for site in self.uses[r]]
            sites = uses + sites + kin if params["context"]["includeDeclaration"] else uses
        return [{"uri": site.path, "range": _range(site, site.line)} for site in sites]


def _range(site: Site, last_line: int) -> dict[str, dict[str, int]]:
    return {
        "start": {"line": site.line, "character": site.column},
        "end": {"line": last_line, "character": site.column},
    }


def serve(index: Index) -> None:
    while (message := read_message(sys.stdin.buffer)) and message.get("method") != "exit":
        if "id" in message:
            result = index.answer(message["method"], message.get("params"))
            sys.stdout.buffer.write(frame({"id": message["id"], "result": result}))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    indexer = Path(__file__).with_name("JavacIndex.java")
    command = ["java", "-XX:TieredStopAtLevel=1", str(indexer), *sys.argv[1:]]
    with tempfile.TemporaryDirectory() as scratch:
        serve(Index(command, Sources(sys.argv[1], Path(scratch)) if sys.argv[1:] else None))
