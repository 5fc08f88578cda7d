"""What Python's own compiler knows and the grammar does not. Compiling runs nothing."""

import ast
import re
import sys
import warnings
from importlib.util import decode_source

from lodemap_index.files.text.notebook import CELL
from lodemap_index.languages.python import notebooks

_NAME = "<lodemap edit>"
_COMMENT = re.compile(rb"#[^\n]*")
_SLASH = re.compile(rb",\s*/\s*[,)]")
# The project's Python may be newer than ours, so on these lines the grammar has the last word.
_SINCE = {
    (3, 12): r"(?:def|class)\s+\w+\[|^\s*type\s+\w|(?i:\b(?:f|rf|fr)[\"'])",
    (3, 13): r"(?:def|class|type)\s+\w+\[",
    (3, 14): r"(?i:\b(?:t|rt|tr)[\"'])|^\s*except\b.*,",
    (3, 15): r"^\s*lazy\s|[(\[{]\*",
}
_PARAMETERS = r"\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*\]"
_GENERIC = re.compile(
    rf"(?m)\b((?:def|class) +\w+){_PARAMETERS}|(?<![^\s;])type +(\w+)(?:{_PARAMETERS})?(?= *=)"
)
"""Hidden from a compiler that would stop at them."""
_NEWER = [re.compile(form) for version, form in _SINCE.items() if sys.version_info < version]

warnings.filterwarnings("ignore", module=_NAME)


def loaded_text(saved: bytes) -> str | None:
    try:
        return decode_source(saved)
    except (SyntaxError, UnicodeError):
        return None


def error_in(text: bytes) -> tuple[int, str] | None:
    if not CELL.match(text):
        return _error_in(text, 0)
    above = 0
    for cell in notebooks.cells(text):
        if error := _error_in(cell, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            return above + error[0], error[1]
        above += cell.count(b"\n")
    return None


def _error_in(text: bytes, flags: int) -> tuple[int, str] | None:
    code = text.decode()
    if sys.version_info < (3, 13):
        code = _GENERIC.sub(
            lambda found: (found[1] or found[2]) + "\\\n" * found[0].count("\n"), code
        )
    try:
        compile(code, _NAME, "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        line = error.lineno or 1
        written = "".join(code.split("\n")[line - 1 : line])
        is_newer = "f-string" in error.msg or any(form.search(written) for form in _NEWER)
        if isinstance(error, IndentationError) or not (is_newer and _NEWER):
            is_empty = error.msg.startswith("expected an indented")
            return line, error.msg + ("; an empty one needs `pass`" if is_empty else "")
    except (ValueError, RecursionError, MemoryError):
        pass
    return None


def unnamed_until(signature: bytes) -> int:
    slash = _SLASH.search(_COMMENT.sub(lambda found: b" " * len(found[0]), signature))
    return slash.start() if slash else 0
