"""Write the command line of a hook, and recognise one that any release has written.

A project's files are shared between systems, and on Windows a host picks Git Bash, PowerShell or
cmd by what is installed. So one line has to mean the same in all of them:

    C:/Users/"Jane Doe"/bin/lodemap.exe hook ; exit 0

PowerShell takes a line that starts with a quote for a string, and bash drops backslashes.
PowerShell 5.1 has no `||`. cmd has no `;`, and passes the last three words to the hook, which
ignores them.
"""

import re
import shlex
import sys
from collections.abc import Sequence
from itertools import dropwhile

GUARD = " ; exit 0"
"""Some hosts block the prompt or deny the tool if a hook's program is missing."""

_WORD = r"""(?:"[^"]*"|'[^']*'|[^\s;&|"'])+"""
_OURS = re.compile(
    r"""(?:^|[/\\ '"])lodemap(?:\.(?i:exe))?['"]? +hook"""
    rf"(?: +--home[= ]{_WORD})?(?P<root> +--root[= ]{_WORD})?"
    r"(?P<guard> *(?:\|\||;) (?:exit 0|true))?$"
)
_PLAIN = re.compile(r"[\w.:+-]*")
# What double quotes do not protect, in sh or in PowerShell, and what they do.
_EXPANDED, _LITERAL = '[$`"\\\\\u201c-\u201e]+', '[^$`"\\\\\u201c-\u201e]+'


def line_for(words: Sequence[str], earlier: str = "") -> str:
    """The root that the user has given the earlier line stays, as it is written."""
    return " ".join(map(_quoted, words)) + root_flag(earlier)


def is_ours(line: str) -> bool:
    return bool(_OURS.search(line))


def root_flag(line: str) -> str:
    found = _OURS.search(line)
    return (found and found["root"]) or ""


def fails_in_powershell(line: str) -> bool:
    found = _OURS.search(line)
    return bool(found and "||" in (found["guard"] or ""))


def words_in(line: str) -> list[str]:
    """From the program on, without the variables that are set for it."""
    if (found := _OURS.search(line)) and found["guard"]:
        line = line[: found.start("guard")]
    try:
        words = shlex.split(_with_slashes(line))
    except ValueError:
        words = line.split()
    return list(dropwhile(re.compile(r"(/usr/bin/)?env$|&$|\w+=").match, words))


def _quoted(word: str) -> str:
    """Each part of a path by itself, so that an absolute one never starts with a quote."""
    return "/".join(
        part if _PLAIN.fullmatch(part) else re.sub(f"({_EXPANDED})|{_LITERAL}", _in_quotes, part)
        for part in _with_slashes(word).split("/")
    )


def _in_quotes(found: re.Match[str]) -> str:
    return f"'{found[0]}'" if found[1] else f'"{found[0]}"'


def _with_slashes(text: str) -> str:
    return text.replace("\\", "/") if sys.platform == "win32" else text
