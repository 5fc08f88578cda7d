"""Count the files of released packages in which an editor would be shown a syntax error.

    python -m bench.editor.false_errors
    python -m bench.editor.false_errors --list npm:rxjs@7.8.1

Their code is taken to be valid. No file counts as committed, so this is what a user would see who
typed all of it anew: what the committed text has too is never shown.
"""

from __future__ import annotations

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from bench.common.corpus import fetch
from bench.editor.keystrokes import SETS
from lodemap_index.files.text.decoding import NotText, decode
from lodemap_index.languages.registry import BY_DIALECT, dialect_of
from lodemap_index.syntax.error_recovery import best_parse
from lodemap_index.syntax.grammars import grammar_of

CORPORA = (
    *(spec for projects in SETS.values() for spec, _, _ in projects),
    "npm:react-native@0.64.4",
    "npm:expo-modules-core@2.1.2",
    "npm:com.cysharp.unitask@2.2.5",
    "npm:hiredis@0.5.0",
    "npm:leveldown@6.1.1",
    "maven:com.squareup.okhttp3:okhttp:4.12.0",
    "maven:com.typesafe.akka:akka-actor_2.13:2.6.21",
    "deb:php-twig=3.5.1-1+deb12u3",
    "deb:ruby-activesupport=2:6.1.7.10+dfsg-1~deb12u4",
    "deb:git-extras=6.5.0-1",
    "deb:lua-penlight=1.13.1-3",
)
_MOST_BYTES = 300_000


def errors_in(dialect: str, text: bytes) -> tuple[bool, str]:
    """Whether the grammar fails on a text, and the first error that would be shown."""
    grammar, rules = grammar_of(dialect), BY_DIALECT[dialect].edit_rules
    faults = best_parse(grammar, grammar.prepare(dialect, text)).faults
    shown = [
        (text.count(b"\n", 0, each.start) + 1, each.message)
        for each in faults
        if each.is_unclosed or rules.trusts_grammar(text)
    ]
    if rules.has_compiler and (error := rules.error_in(text)):
        shown.append(error)
    return bool(faults), "{}: {}".format(*shown[0]) if shown else ""


def _text_of(path: Path) -> bytes:
    try:
        is_source = path.is_file() and not path.is_symlink() and path.stat().st_size < _MOST_BYTES
        return decode(path.read_bytes()) if is_source else b""
    except NotText:
        return b""


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpora", nargs="*", default=CORPORA, help="specs for corpus.py")
    parser.add_argument("--list", action="store_true", help="print each error that is shown")
    options = parser.parse_args()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for spec in options.corpora:
        for path in sorted(fetch(spec).rglob("*")):
            dialect = dialect_of(path.name, text) if (text := _text_of(path)) else ""
            if dialect and BY_DIALECT[dialect].is_program:
                fails, shown = errors_in(dialect, text)
                counts[dialect].update(files=1, fails=int(fails), shown=int(bool(shown)))
                if shown and options.list:
                    print(f"{path}:{shown}")
    print(f"{'dialect':12}{'files':>7}{'grammar fails':>15}{'shown':>7}")
    for dialect, count in sorted(counts.items()):
        print(f"{dialect:12}{count['files']:7}{count['fails']:15}{count['shown']:7}")


if __name__ == "__main__":
    main()
