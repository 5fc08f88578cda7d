"""Score navigation on applications whose dependencies are installed, as their authors have them.

    python -m bench.navigation.score_apps bench/navigation/apps/*.json --misses -- lodemap lsp
    python -m bench.navigation.score_apps --make pypi:NAME==V --language python \\
        --oracle "pyright 1.1.414" --install NAME==V bench/navigation/apps/NAME.json \\
        -- python bench/navigation/oracles/oracle.py python

Every name in the code can be drawn, so a site may be tagged `library` or `standard` as well.
It is right when the first location is on the same word in the same module as the oracle's;
a stub and its source are one module. Fields are drawn for references too.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any

from bench.common.corpus import cache_dir, copy_root
from bench.common.lsp_client import Client, Site
from bench.navigation import make_gold
from bench.navigation.score_libraries import Run

SITES, MOST_LOCALS, MOST_PER_TARGET = 400, 40, 6
QUOTAS = {"method": 25, "field": 35, "other": 20}
FOLDERS = {"python": ".venv", "typescript": "node_modules"}
TSCONFIG = {
    "strict": True,
    "target": "es2022",
    "module": "esnext",
    "moduleResolution": "bundler",
    "jsx": "react-jsx",
    "esModuleInterop": True,
    "skipLibCheck": True,
}
STANDARD = re.compile(r".*/(?:typeshed[^/]*/stdlib|lib/python3\.\d+|typescript/lib)/(.*)")
LIBRARY = re.compile(r".*(?:site-packages|node_modules|typeshed[^/]*/stubs/[^/]+)/(.*)")


def installed(language: str, packages: list[str], before: str) -> Path:
    """A cached environment: exactly these Python pins, or these npm ranges as of a date."""
    key = hashlib.sha256(json.dumps([packages, before]).encode()).hexdigest()[:12]
    top = cache_dir() / f"env-{key}"
    if not (top / "done").exists():
        shutil.rmtree(top, ignore_errors=True)
        top.mkdir(parents=True)
        if language == "python":
            subprocess.run([sys.executable, "-m", "venv", ".venv"], cwd=top, check=True)
            command = [".venv/bin/pip", "install", "-q", "--no-deps", "--no-compile"]
        else:
            (top / "package.json").write_text("{}")
            command = ["npm", "install", "--silent", "--ignore-scripts", "--legacy-peer-deps"]
            command += ["--no-audit", "--no-fund", "--omit=optional", f"--before={before}"]
        subprocess.run([*command, *packages], cwd=top, check=True, stdout=sys.stderr)
        (top / "done").touch()
    return top


def lay_out(gold: dict[str, Any], root: Path) -> Path:
    """The application in a git repository, with its environment inside and ignored."""
    inner = "src" if gold["language"] == "typescript" else gold["root"]
    copy_root(gold["corpus"], gold["root"], root / inner)
    folder = FOLDERS[gold["language"]]
    top = installed(gold["language"], gold["install"], gold["before"])
    subprocess.run(["cp", "-a", top / folder, root], check=True)
    if gold["language"] == "typescript":
        shutil.copy(top / "package.json", root)
        (root / "tsconfig.json").write_text(
            json.dumps({"compilerOptions": TSCONFIG, "include": ["src"]})
        )
    (root / ".gitignore").write_text(f"{folder}/\n")
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    return root.resolve()


def stem(path: str) -> str:
    """A file's path, without what tells a stub from its source."""
    path = re.sub(r"(\.d)?\.(pyi?|[cm]?tsx?)$", "", path)
    return path.replace("-stubs/", "/").removesuffix("/__init__")


def word_at(root: Path, site: Site) -> str:
    try:
        line = (root / site.path).read_text(errors="replace").split("\n")[site.line]
    except (OSError, IndexError):
        return ""
    found = re.match(r"""["']?([\w$]+)""", line[site.column :])
    return found[1] if found else ""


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
            accepted = sorted({s[:2] for t in ours for s in self._overloads(t)})
            return {"tag": self._tag(word, ours[0]), "accept": accepted}
        tag, modules = "library", set()
        for target in targets:
            standard = "site-packages" not in target.path and STANDARD.fullmatch(target.path)
            found = standard or LIBRARY.fullmatch(target.path)
            if found and word_at(self.client.root, target) == word.text:
                tag = "standard" if standard else tag
                modules.add(stem(found[1]))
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
            kind = make_gold.KINDS[symbol.kind] if symbol.parent is not None else "other"
            kind = kind if kind in left else "other"
            if left[kind] and symbol.word.site not in seen and (row := self._uses(symbol, seen)):
                left[kind] -= 1
                rows.append(row | {"kind": kind})
        return sorted(rows, key=lambda row: row["at"])


def make(args: argparse.Namespace, command: list[str]) -> None:
    packages = args.install
    if args.language == "python":  # Pin what pip would choose today, less the application.
        dry = [sys.executable, "-m", "pip", "install", "-q", "--dry-run", "-I", "--report", "-"]
        chosen = json.loads(subprocess.check_output([*dry, *packages]))["install"]
        pins = (f"{p['metadata']['name']}=={p['metadata']['version']}" for p in chosen)
        own = args.make.partition(":")[2].lower()
        packages = sorted(pin for pin in pins if pin.lower().replace("_", "-") != own)
    exclude = [f"{FOLDERS[args.language]}/*", *args.exclude]
    gold = {"corpus": args.make, "root": args.root, "language": args.language}
    gold |= {"oracle": args.oracle, "install": packages, "before": args.before, "exclude": exclude}
    with (
        tempfile.TemporaryDirectory() as top,
        Client(command, lay_out(gold, Path(top, "app")), args.language, 600) as client,
    ):
        sampler = Sampler(client, exclude, seed=1)
        gold |= {"definitions": sampler.definitions(), "references": sampler.references()}
    args.gold[0].parent.mkdir(parents=True, exist_ok=True)
    args.gold[0].write_text(make_gold._dump(gold))
    print(args.gold[0], dict(Counter(row["tag"] for row in gold["definitions"])))


def score(path: Path, command: list[str]) -> dict[str, Any]:
    gold = json.loads(path.read_text())
    marks: list[tuple[str, bool]] = []
    with tempfile.TemporaryDirectory() as top:
        root = lay_out(gold, Path(top, "app"))
        with Client(command, root, gold["language"], 120) as client:
            run = Run(gold, client, time.monotonic())
            run.warm_up(settle=0.5, limit=600)
            for row in gold["definitions"]:
                at = Site(*row["at"])
                found = run._ask(lambda site: client.locate("definition", site), at, [])[:1]
                if row["tag"] in ("library", "standard"):
                    right = any(
                        word_at(root, site) == row["name"]
                        and any(f"/{stem(site.path)}".endswith(f"/{m}") for m in row["accept"])
                        for site in found
                    )
                else:
                    right = any([site.path, site.line] in row["accept"] for site in found)
                marks.append((row["tag"], right))
                if not right:
                    where = f"{at.path}:{at.line + 1}:{at.column + 1}"
                    run.misses.append(f"def {row['name']} at {where}: {row['accept']}, got {found}")
            references = run.references()
    tags = sorted({tag for tag, _ in marks})
    return {
        "gold": path.stem,
        "definition": fmean(right for _, right in marks),
        "by_tag": {t: [round(fmean(m), 3), len(m)] for t in tags if (m := _of(marks, t))},
        "f1": references["f1"],
        "f1_by_kind": {kind: round(f1, 3) for kind, f1 in references["f1_by_kind"].items()},
        "misses": run.misses,
    }


def _of(marks: list[tuple[str, bool]], tag: str) -> list[bool]:
    return [right for each, right in marks if each == tag]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("gold", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="list every failure")
    parser.add_argument("--make", metavar="CORPUS", help="write the gold file from this corpus")
    parser.add_argument("--root", default=".", help="the folder of the corpus that is the code")
    parser.add_argument("--language", choices=FOLDERS)
    parser.add_argument("--oracle", help="the oracle's name and version")
    parser.add_argument("--install", action="append", default=[], help="a dependency")
    parser.add_argument("--before", default="", help="the date for npm's ranges")
    parser.add_argument("--exclude", action="append", default=[])
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args, command = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    if not command:
        parser.error("give the server's command after --")
    os.environ.pop("VIRTUAL_ENV", None)  # It would name another environment.
    if args.make:
        make(args, command)
        return
    for path in args.gold:
        result = score(path, command)
        misses = result.pop("misses")
        print(json.dumps(result), *(misses if args.misses else []), sep="\n  ", flush=True)


if __name__ == "__main__":
    main()
