"""Score how well the message of a bug fix leads to the code that it changed, at its parent commit.

    python -m bench.search.fix_commits CLONE [MORE] [--count 40] [--embeddings] [--list]

The cases are the newest commits of a git clone that have one parent and meet these rules:

- The subject speaks of a fix, bug, crash, panic or regression, and not of a revert, a typo, lint,
  tests, the build, docs, a translation, a dependency or a refactoring.
- The message, less its trailers, links and issue numbers, has five words or more. It is the query.
- Beside tests and Markdown, it changes only one or two existing files of TypeScript, Go or Java.
- It changes one to three existing functions, at least one in each file. Tree-sitter finds them,
  not lodemap. A function inside another counts as the outer one.

The marks are those of locate.py, which also reads what `--list` prints. A message is written by
someone who knows the fix, so it is an easier query than a user's report of the same length.
"""

from __future__ import annotations

import json
import re
import subprocess
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import tree_sitter_go
import tree_sitter_java
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from bench.search.locate import Case, git, parser_of, score

_GRAMMARS = {
    ".go": tree_sitter_go.language,
    ".java": tree_sitter_java.language,
    ".ts": tree_sitter_typescript.language_typescript,
    ".tsx": tree_sitter_typescript.language_tsx,
}
_FUNCTIONS = {"function_declaration", "generator_function_declaration", "method_definition"}
_FUNCTIONS |= {"method_declaration", "constructor_declaration"}
_VARIABLES = {"variable_declarator", "public_field_definition"}
_LAMBDAS = {"arrow_function", "function_expression", "method_definition"}
_FIX = re.compile(r"\b(fix(e[sd])?|bug(fix)?|crash\w*|panics?|regression)\b", re.IGNORECASE)
_CHORE = re.compile(
    r"\b(revert\w*|typos?|spelling|\w*lint\w*|\w*style|\w*bugs|pmd|warnings?|formatting|tests?|build"
    r"|ci|compil\w*|docs?|documentation|comments?|readme|translat\w*|i18n|deps|dependenc\w*|bump"
    r"|upgrade|refactor\w*|chore|feat|merge)\b",
    re.IGNORECASE,
)
_BESIDE = re.compile(r"(^|/)(tests?|__\w+__|testdata|\w+Test)/|[._]test\.|\.spec\.|\.mdx?$")
_NOT_ASKED = re.compile(
    r"^([\w-]+-(by|id|session):.*|-{3,})\s*$|https?://\S+"
    r"|\(?((fix|close|resolve)(e?[sd])?:? +)?#\d+\)?",
    re.IGNORECASE | re.MULTILINE,
)
_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? ", re.MULTILINE)


def has_lambda(node: Node) -> bool:
    return node.type in _LAMBDAS or any(map(has_lambda, node.named_children))


def functions_in(node: Node) -> Iterator[tuple[int, int]]:
    """The first and last line of each outermost function, or variable that holds one."""
    for child in node.named_children:
        if child.type in _FUNCTIONS or (child.type in _VARIABLES and has_lambda(child)):
            yield child.start_point[0] + 1, child.end_point[0] + 1
        else:
            yield from functions_in(child)


def changed_functions(clone: Path, parent: str, commit: str, path: str) -> list[tuple[int, int]]:
    before, after = f"{parent}:{path}", f"{commit}:{path}"
    diff = git(clone, "diff", "-U0", "--no-color", "--no-ext-diff", before, after)
    hunks = [(int(start), int(count or 1)) for start, count in _HUNK.findall(diff)]
    parser = Parser(Language(_GRAMMARS[Path(path).suffix]()))
    tree = parser.parse(git(clone, "cat-file", "blob", before))
    return [
        (first, last)
        for first, last in functions_in(tree.root_node)
        # A hunk that only adds lines puts them after `start`.
        if any(
            start <= last and first < start + count if count else first <= start < last
            for start, count in hunks
        )
    ]


def cases_of(clone: Path) -> Iterator[Case]:
    log = git(clone, "log", "-z", "--no-merges", "--min-parents=1", "--format=%H %P %B")
    for entry in filter(None, log.decode(errors="replace").split("\0")):
        commit, parent, message = entry.split(" ", 2)
        subject, report = message.partition("\n")[0], _NOT_ASKED.sub("", message).strip()
        if not _FIX.search(subject) or _CHORE.search(subject) or len(report.split()) < 5:
            continue
        listed = git(clone, "diff", "--name-status", "--no-renames", "-z", parent, commit)
        fields = listed.decode(errors="surrogateescape").split("\0")
        states = zip(fields[1::2], fields[::2], strict=False)
        files = {path: state for path, state in states if not _BESIDE.search(path)}
        is_source = all(Path(path).suffix in _GRAMMARS for path in files)
        if len(files) > 2 or set(files.values()) != {"M"} or not is_source:
            continue
        changed = {path: changed_functions(clone, parent, commit, path) for path in files}
        if all(changed.values()) and sum(map(len, changed.values())) <= 3:
            yield {
                "id": f"{clone.name}-{commit[:10]}",
                "corpus": str(clone),
                "parent": parent,
                "changed": changed,
                "report": report,
            }


def main() -> None:
    parser = parser_of(__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=40, help="cases of each clone")
    parser.add_argument("--list", action="store_true", help="print the cases, and ask nothing")
    args = parser.parse_args()
    groups = {}
    for clone in args.clones:
        try:
            groups[str(clone)] = list(islice(cases_of(clone.resolve()), max(args.count, 0)))
        except (OSError, subprocess.CalledProcessError) as error:
            parser.error(f"cannot read the history of {clone}: {error}")
        if not groups[str(clone)]:
            parser.error(f"no commit of {clone} meets the rules")
    if args.list:
        print(json.dumps([case for cases in groups.values() for case in cases], indent=1))
    else:
        score(groups, args)


if __name__ == "__main__":
    main()
