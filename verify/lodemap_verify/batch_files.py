"""Give a `.cmd` or `.bat` file its arguments as text.

Windows hands such a file to cmd.exe, which reads `%`, `&` and `"` in a command line as syntax.
"""

import ntpath
import os
import re
from collections.abc import Sequence

_VARIABLE = "LODEMAP_COMMAND"
_LONGEST_LINE = 8191 - 500  # cmd's limit, less what a shim puts before the arguments.
_PLAIN = re.compile(r"[\w#$*+./:?@\\-]+", re.ASCII)


def is_batch_file(program: str) -> bool:
    return program.lower().endswith((".cmd", ".bat"))


def through_cmd(command: Sequence[str]) -> tuple[str, dict[str, str]]:
    """The command line, and a variable that it needs. Raises ValueError for what cmd cannot take.

    No escape for `%` works on a command line, but cmd does not expand a variable's value again.
    """
    if any("\n" in word or "\r" in word for word in command):
        raise ValueError("a batch file cannot be given an argument with a line break")
    line = " ".join(map(_quoted, command))
    if len(line) > _LONGEST_LINE:
        raise ValueError("its arguments are too long for a batch file; name fewer tests")
    cmd = ntpath.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "cmd.exe")
    return f'"{cmd}" /d /e:on /v:off /s /c "%{_VARIABLE}%"', {_VARIABLE: line}


def _quoted(word: str) -> str:
    """A doubled quote is one quote to the program, and leaves cmd inside the quotes."""
    if _PLAIN.fullmatch(word):
        return word
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'
