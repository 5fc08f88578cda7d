"""Find the files and lines that a stack names, in any language's format."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

_FRAME = re.compile(r'File "([^"\n]+)", line (\d+)|\.\w+(?=(?::(?:line )?|\()(\d+))')
_BEFORE_A_PATH = re.compile(r"""^|(?<=[\s:()"'<>])(?<!\b[A-Za-z]:)(?=\S)""")
_FILE_URL = re.compile(r"file://(?:/(?=[A-Za-z]:))?(.*)")
_WORDS_THEN_UP = re.compile(r"[^/\\]+\.\.[/\\]")
_LONGEST_PATH, _MOST_READINGS = 500, 12


def frames(text: str) -> Iterator[tuple[list[str], str]]:
    """For each frame, what its path may be, longest first, and its line.

    Only Python quotes a path. Elsewhere nothing marks where one starts, since it may hold spaces
    and brackets: `at add (C:\\My Shop\\app\\(cart)\\sum.js:3:9)`.
    """
    for frame in _FRAME.finditer(text):
        if frame[1]:
            yield [frame[1]], frame[2]
            continue
        head = text[max(0, frame.end() - _LONGEST_PATH) : frame.end()].rpartition("\n")[2]
        endings = [head[start.end() :] for start in _BEFORE_A_PATH.finditer(head)]
        # `at ../a.js` would be read as a folder `at ..`, which a second `..` leaves again.
        readings = [each for each in endings[-_MOST_READINGS:] if not _WORDS_THEN_UP.match(each)]
        urls = [unquote(url[1]) for url in map(_FILE_URL.match, readings) if url]
        yield [*urls, *readings], frame[3]
