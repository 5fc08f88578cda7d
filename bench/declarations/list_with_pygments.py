"""List the declarations of Kotlin, Swift or Scala code for `audit.py --list`, without a parser.

    python -m bench.declarations.list_with_pygments npm:expo-modules-core@2.2.3 swift > swift.tsv

Pygments' lexer blanks the comments and strings. A declaration is then a name after a declaring
keyword. A variable counts only where its indentation puts it in a type or at the top of a file.
"""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterator

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String

from bench.common.corpus import fetch

_NAME = r"(`[^`\n]+`|[^\W\d][\w$]*)"
_RECEIVER = r"(?:<[^=(]*?> *)?(?:[\w.]+(?:<[^=(]*>)?\??\.)?"
_LANGUAGES = {
    "kotlin": ("kt", "class|interface|object", "fun|typealias", "val|var", _RECEIVER),
    "swift": (
        "swift",
        "class|struct|enum|protocol|actor|extension",
        "func|typealias|associatedtype",
        "let|var|case",
        r"(?:[\w.]+\.)?",
    ),
    "scala": ("scala", "class|trait|object|enum", "def|type", "val|var", ""),
}
_NO_NAMES = {"_", "class", "func", "interface", "var", "let", "final", "override", "match"}


def code_lines(text: str, language: str) -> list[str]:
    tokens = get_lexer_by_name(language, stripnl=False).get_tokens(text)
    code = [re.sub(r"[^\n]", " ", t) if k in Comment or k in String else t for k, t in tokens]
    return "".join(code).split("\n")


def declarations(text: str, language: str) -> Iterator[tuple[int, str]]:
    _, types, others, variables, receiver = _LANGUAGES[language]
    declaration = re.compile(rf"(?<![\w.:#`])({types}|{others}|{variables}) +{receiver}(?={_NAME})")
    around: list[tuple[int, bool]] = []  # Each enclosing line's indentation, and if it is a type's.
    lines = zip(text.split("\n"), map(str.strip, code_lines(text, language)), strict=False)
    for number, (line, code) in enumerate(lines, 1):
        if not code or code[0] in ")#" or code.startswith("import "):
            continue
        indent = len(line) - len(line.lstrip())
        around = [outer for outer in around if outer[0] < indent]
        found = [m for m in declaration.finditer(code) if m[2] not in _NO_NAMES]
        for match in found:
            is_nested = "{" in code[: match.start()] or re.match(r"(if|guard|for|while)\b", code)
            is_member = (not around or around[-1][1]) and not is_nested
            if is_member or match[1] not in variables.split("|"):
                yield number, match[2]
        around.append((indent, bool(found) and found[0][1] in types.split("|")))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpus", help="a spec that corpus.py understands")
    parser.add_argument("language", choices=_LANGUAGES)
    parser.add_argument("--root", default=".", help="the sub-folder to list")
    args = parser.parse_args()
    root = fetch(args.corpus) / args.root
    for path in sorted(root.rglob(f"*.{_LANGUAGES[args.language][0]}")):
        for line, name in declarations(path.read_text(errors="replace"), args.language):
            print(path.relative_to(root), line, name, sep="\t")


if __name__ == "__main__":
    main()
