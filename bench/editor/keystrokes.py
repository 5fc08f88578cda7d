"""Type real functions into real files, and count the states that keep every other symbol.

    python -m bench.editor.keystrokes --set held-out
    python -m bench.editor.keystrokes --project npm:rxjs@7.8.1 src .ts --misses

Each function is taken out of its file and typed back, one keystroke at a time: once by itself, and
once with an editor closing its brackets and quotes. A state is kept if every symbol outside the
function has the name, kind, place, end and container that it has in the whole file.
"""

from __future__ import annotations

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from bench.common.corpus import fetch
from bench.editor.typist import displaced, functions_of, states, surface_of
from lodemap_index.languages.registry import BY_DIALECT, dialect_of

SETS = {
    "tuning": [
        ("pypi:flask==3.1.0", "flask", ".py"),
        ("pypi:rich==13.9.4", "rich", ".py"),
        ("npm:rxjs@7.8.1", "src", ".ts"),
        ("npm:ra-core@5.4.0", "src", ".tsx"),
        ("go:github.com/charmbracelet/vhs@v0.10.0", ".", ".go"),
        ("go:github.com/gotify/server/v2@v2.6.3", ".", ".go"),
        ("crate:xh@0.24.1", "src", ".rs"),
        ("crate:rustypaste@0.16.1", "src", ".rs"),
        ("maven:io.zipkin:zipkin-server:3.5.1", "src", ".java"),
        ("maven:org.springframework.cloud:spring-cloud-config-server:4.2.2", "src", ".java"),
    ],
    "held-out": [
        ("pypi:scrapy==2.12.0", "scrapy", ".py"),
        ("pypi:tornado==6.4.2", "tornado", ".py"),
        ("npm:mobx@6.13.5", "src", ".ts"),
        ("npm:@lifi/widget@3.12.1", "src", ".tsx"),
        ("go:github.com/spf13/cobra@v1.8.1", ".", ".go"),
        ("go:go.uber.org/zap@v1.27.0", ".", ".go"),
        ("crate:toml_edit@0.22.22", "src", ".rs"),
        ("crate:reqwest@0.12.9", "src", ".rs"),
        ("maven:com.google.code.gson:gson:2.11.0", "src", ".java"),
        ("maven:org.jsoup:jsoup:1.18.3", "src", ".java"),
    ],
}
_LINES = range(3, 31)
_MOST_BYTES = 40_000
_FEWEST_SYMBOLS = 5


@dataclass
class Tally:
    kept: int = 0
    seconds: list[float] = field(default_factory=list)

    def __str__(self) -> str:
        count = len(self.seconds)
        slow = sorted(self.seconds)[count * 95 // 100] * 1000
        return f"{self.kept / count:8.2%} of {count:6,}   p95 {slow:4.0f} ms"


def type_into(
    folder: Path, ending: str, options: argparse.Namespace
) -> Iterator[tuple[str, bool, bool, float]]:
    """For each state: the language, whether pairs are closed, whether it is kept, and its time."""
    chance, left = random.Random(options.seed), options.functions
    paths = sorted(path for path in folder.rglob(f"*{ending}") if path.is_file())
    for path in chance.sample(paths, len(paths)):
        text = path.read_bytes().replace(b"\r\n", b"\n")
        if len(text) > _MOST_BYTES or not (dialect := dialect_of(path.name, text)):
            continue
        whole = surface_of(dialect, text)
        functions = functions_of(whole, _LINES)
        if whole.problem or not functions or len(whole.symbols) < _FEWEST_SYMBOLS:
            continue
        function = chance.choice(functions)
        for closes in False, True:
            for state in islice(states(dialect, text, function, closes), 0, None, options.every):
                start = time.process_time()
                now = surface_of(dialect, state.text)
                seconds = time.process_time() - start
                lost = displaced(whole, function, len(state.text) - len(text), now)
                if lost and options.misses:
                    typed = state.text[function.start : state.cursor][-70:].decode(errors="replace")
                    print(f"{path.name}:{function.line} {closes=} {typed!r} {lost[:2]}")
                yield BY_DIALECT[dialect].name, closes, not lost, seconds
        if not (left := left - 1):
            return


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--set", choices=SETS, default="tuning")
    parser.add_argument("--project", nargs=3, action="append", metavar=("SPEC", "FOLDER", "ENDING"))
    parser.add_argument("--functions", type=int, default=10, help="for each project, one to a file")
    parser.add_argument("--every", type=int, default=1, help="look at every Nth state only")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="print each state that is not kept")
    options = parser.parse_args()
    if min(options.functions, options.every) < 1:
        parser.error("--functions and --every must be at least 1")
    tallies: dict[tuple[str, str], Tally] = defaultdict(Tally)
    total = Tally()
    for spec, folder, ending in options.project or SETS[options.set]:
        for language, closes, is_kept, seconds in type_into(fetch(spec) / folder, ending, options):
            for tally in tallies[language, "auto-closed" if closes else "plain"], total:
                tally.kept += is_kept
                tally.seconds.append(seconds)
    if not tallies:
        parser.error("no file with that ending has a function to type")
    for (language, mode), tally in tallies.items():
        print(f"{language:11}{mode:12}{tally}")
    print(f"{'all':23}{total}")


if __name__ == "__main__":
    main()
