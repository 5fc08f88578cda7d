"""Take a question or a bug report apart: title, prose, code, messages, frames and names.

Nothing here knows the workspace. A question of one line is a report that is all title.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lodemap_index.search.purpose import purpose_of
from lodemap_index.search.terms import FILLER, IDENTIFIER, words_of

LONGEST_REPORT = 20_000

_LONGEST_TITLE, _LONGEST_LINE = 300, 2000
_IN_CODE, _PLAIN, _ALONE = 0.3, 0.8, 3
"""What a name counts in a sample, as a plain word of the title, and as the whole question."""
_COMMENT = re.compile(r"(?ms)^<!--.*?(?:-->|\Z)")
_BOILERPLATE = re.compile(
    r"""\#{2,6}\ [\w ?/()-]{0,40} | \*\*[\w ?:/()-]{1,40}\*\*:? | [A-Z][a-z]+(?:\ [A-Za-z]+){0,3}:
    | [-*]\ \[[ xX]\].* | (?:[-*]\ )?[\w .-]{1,40}(?:==|:\ *|\ +)\[?v?\d+\.\d[\w.+-]*\]?
    | Description | \(last\ modified\ by.* | Traceback\ \(most.* | _No\ response_""",
    re.VERBOSE,
)
"""A form's heading or check box, or a line of a list of versions."""
_FORM = re.compile(
    r"(?i)\W*(?:describe|description|summary|bug report|what happened|steps|expected|checklist"
    r"|is there an existing)\b"
)
"""In the first line, a heading is the title unless it is one of these."""
_LINK = re.compile(r"\bhttps?://([^\s/)>\]]+)([^\s)>\]]*)")
_SITE_OF_OTHERS = re.compile(
    r"(?:www\.)?(?:docs?|github|gist|gitlab|stackoverflow|pypi|npmjs|code)\."
)
_FENCE = re.compile(r"\s*(?:```[^`]*|~~~.*|\{\{\{|\}\}\})$")
_CODE_LINE = re.compile(
    r"""\t | \ {4} | >>> | \.\.\.\  | \$\  | In\ \[ | [+-]\s{2} | @@ | @\w+[.(] | import\ \S+
    | from\ \S+\ import\  | (?:class|def|func|function|const)\ \w+\ ?[(:={]
    | [\w.\[\]]+\ ?[:+]?=\  | [\w.]+\(.*[)(,]$ | .*[;{}]$""",
    re.VERBOSE,
)
_PLACE = re.compile(
    r"""(?<![\w./\\@~+-])([\w./\\@~+-]{0,300}\w\.[A-Za-z]\w{0,5})\b
    (?:(?:["'],\ line\ | :line\ | \ on\ line\ | : | \( | \#L)(\d{1,7}))?""",
    re.VERBOSE,
)
_FRAME = re.compile(
    r"""\s*(?: File\ ["'/~\w].*(?:,\ line\ |:)\d | at\ .*[:\ ]\d+\)?$ | from\ \S+:\d | \#\d+[ ]
    | \S+:\d+(?::\d+)?(?:$ | \ \+0x | :\ ?in\  | :\ \w*$) | \S+\ in\ [\w<>]+\(.*\)$)""",
    re.VERBOSE,
)
"""As Python and its shells, pytest, Node, browsers, Java, .NET, Go, Rust, Ruby and PHP print it."""
_INSTALLED = re.compile(
    r"(?:site|dist)-packages/|node_modules/|/(?:gems|pkg/mod|[Ll]ib/python[\d.]*)/"
)
_ERROR = re.compile(r"(?i)(?:error|exception|warning|panic|fatal|failed)\]?: +(.{12,300})")
_LIKE_A_MESSAGE = re.compile(r"^[A-Z].*[.!]$|\w: \w")
_QUOTED = re.compile(
    r"""(?<!\w)(?:"([^"\n]{12,300})"|'([^'\n]{12,300})'|`([^`\n]{12,300})`|“([^”\n]{12,300})”)(?!\w)"""
)
_BACKTICKED = re.compile(r"`[^`\n]{1,300}`")
_CHAIN = re.compile(r"(?<!\w)[^\W\d]\w{0,79}(?:(?:\.|::|#|->)[^\W\d]\w{0,79}){0,12}")
_IMPORTS = (
    re.compile(r"\bfrom +(?P<module>[\w.]+) +import +(?P<names>\([^)]{0,500}|[^\n;#]{0,500})"),
    re.compile(r"""\bimport (?P<names>[\w\s{},*$]{1,500}?) from ["'](?P<module>[^"'\n]+)"""),
    re.compile(
        r"(?m)^[ \t>]{0,20}import (?:static )?"
        r"(?P<module>(?:\w+\.){0,12})(?P<names>\w+(?: as \w+)?);?$"
    ),
)
_IMPORTED = re.compile(r"(\w+)(?:\s+as\s+(\w+))?")
_URL = re.compile(r"""(?:\b[A-Z]{3,7} +|(?<![\w/.:<*)\]}~]))/[^\s"'`,;]*[^\s"'`,;.?:)]""")
_FOLDER = re.compile(r"/(?:home|Users|usr|tmp|var|opt|etc|dev|private|Library)/|//|/\W*$")


class Name(NamedTuple):
    """A name with what it is reached through, such as `("db", "models", "Index")`."""

    steps: tuple[str, ...]
    strength: float
    module_steps: int = 0
    """How many of the steps are the module that the report imports it from."""


class Place(NamedTuple):
    path: str
    line: int
    """0 if none is given."""
    words: tuple[str, ...] = ()
    """The identifiers of a frame, among which is its function's name."""
    source: str = ""
    """The line below a frame, which may quote the code."""

    @property
    def installed_steps(self) -> int:
        """For a file of an installed package, how many steps of the path are the package's."""
        return len(parts[-1].split("/")) if (parts := _INSTALLED.split(self.path))[1:] else 0


@dataclass
class Report:
    title: str
    prose: str
    code: str
    frames: list[Place]
    """The innermost first."""
    places: list[Place]
    """The files that it names outside a traceback."""
    messages: list[str] = field(default_factory=list)
    names: list[Name] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)

    @property
    def is_long(self) -> bool:
        return bool(self.prose or self.code or self.frames)

    @property
    def is_task(self) -> bool:
        """Whether it asks for code to be changed, and not only to be shown."""
        return self.is_long or bool(self.messages) or purpose_of(self.title)[0] in ("bug", "change")


def read_report(text: str) -> Report:
    report = _parts(text)
    whole = f"{report.title}\n{report.prose}\n{report.code}"
    quoted = ("".join(groups) for groups in _QUOTED.findall(whole))
    messages = [*_ERROR.findall(whole), *quoted]
    if not report.is_long and _LIKE_A_MESSAGE.search(report.title):
        messages.append(report.title)
    # An error that wraps another has a message of each.
    pieces = (piece for message in messages for piece in message.split(": "))
    report.messages = list(dict.fromkeys(piece for piece in pieces if " " in piece))
    urls = (url for url in _URL.findall(whole) if not _FOLDER.match(url))
    report.urls = list(dict.fromkeys(urls))
    imports, strongest = dict(_imports(whole)), dict[Name, float]()
    in_title = (_ALONE, _ALONE) if _CHAIN.fullmatch(whole.strip()) else (1.0, _PLAIN)
    parts = (report.title, in_title), (report.prose, (1, 0)), (report.code, (_IN_CODE, _IN_CODE))
    for written, (as_code, plain) in parts:
        for (first, *rest), is_code in _chains(written):
            module, name = imports.get(first, ((), first))
            key = Name((*module, name, *rest), 0, len(module))
            strongest[key] = max(strongest.get(key, 0), as_code if is_code else plain)
    report.names = [name._replace(strength=each) for name, each in strongest.items() if each]
    return report


def _parts(text: str) -> Report:
    prose, code, frames, places = list[str](), list[str](), list[Place](), list[Place]()
    is_fenced, above, seen = False, "", set[str]()
    text = text[:LONGEST_REPORT].replace("\r\n", "\n")
    lines = (_COMMENT.sub("", text).strip() or text).split("\n")
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        bare = line.strip()
        if _FENCE.match(line):
            is_fenced = not is_fenced
        elif _BOILERPLATE.fullmatch(bare) and (seen or _FORM.match(bare)):
            seen.add(bare)
        elif bare and bare not in seen:
            seen.add(bare)
            found = list(_PLACE.finditer(line))
            if found and len(line) < _LONGEST_LINE and _FRAME.match(line.rstrip()):
                frames.append(_frame(found, line, above)._replace(source=below.strip()))
            else:
                places += map(_place, found)
                is_code = is_fenced or (len(seen) > 1 and _CODE_LINE.match(line[:_LONGEST_LINE]))
                (code if is_code else prose).append(_LINK.sub(_route_of, line))
        above = line
    if prose and prose[0].startswith("Traceback"):
        del prose[0]
    first = (prose or code or [""]).pop(0)
    cut = len(first) if len(first) <= _LONGEST_TITLE else first.rfind(" ", 0, _LONGEST_TITLE) + 1
    cut = cut or _LONGEST_TITLE
    # Python alone prints the innermost frame last.
    is_python = any(frame.path.endswith(".py") for frame in frames)
    return Report(
        first[:cut],
        "\n".join([first[cut:], *prose]).strip(),
        "\n".join(code),
        frames[::-1] if is_python else frames,
        list(dict.fromkeys(places)),
    )


def _route_of(link: re.Match[str]) -> str:
    """A link's path may be one that the reporter's installation serves."""
    return " " if _SITE_OF_OTHERS.match(link[1]) or link[2] == "/" else f" {link[2]}"


def _place(found: re.Match[str]) -> Place:
    return Place(found[1].replace("\\", "/"), int(found[2] or 0))


def _frame(found: list[re.Match[str]], line: str, above: str) -> Place:
    where = next((each for each in found if each[2]), found[0])
    beside = line[: where.start()] + " " + line[where.end() :]
    # Go and Rust name the function on the line above.
    beside = above if where[1].endswith((".go", ".rs")) else beside
    return _place(where)._replace(words=tuple(IDENTIFIER.findall(beside)))


def _imports(text: str) -> Iterator[tuple[str, tuple[tuple[str, ...], str]]]:
    """For each name that the report's code imports, its module and what it is called there."""
    for pattern in _IMPORTS:
        for found in pattern.finditer(text):
            module = tuple(IDENTIFIER.findall(found["module"]))
            for name, alias in _IMPORTED.findall(found["names"]):
                yield alias or name, (module or (name,), name)


def _chains(text: str) -> Iterator[tuple[list[str], bool]]:
    """Each word or dotted name, and whether it is written as code."""
    quoted = {word for span in _BACKTICKED.findall(text) for word in IDENTIFIER.findall(span)}
    for found in _CHAIN.finditer(text):
        steps, before = (
            IDENTIFIER.findall(found[0]),
            text[max(0, found.start() - 2) : found.start()],
        )
        first = steps[0]
        is_spelled = steps[1:] or words_of(first)[1:] or "_" in first
        is_capital = first[0].isupper() and before.strip() and not {*before} & {*".?!\n"}
        is_code = (
            bool(is_spelled or is_capital) or first in quoted or text.startswith("(", found.end())
        )
        if is_code or first.lower() not in FILLER:
            yield steps, is_code
