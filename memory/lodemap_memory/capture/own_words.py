"""Tell the sentences that a user typed from those that they pasted, quoted or were sent.

Hosts mark none of this, so it goes by layout. Where that leaves doubt, the text counts as pasted.
"""

import re
from typing import NamedTuple

_LONG_PROMPT, _LONG_PARAGRAPH = 1500, 600
_GAP = "\0"
"""Stands for a paste whose end is known."""

_DELIMITED = re.compile(
    r"""(```|~~~|\"\"\"|''').*?(?:\1|\Z) | <([A-Za-z][\w-]*)(?:\s[^<>]*)?>.*?</\2>
    | \A\s*<[A-Za-z][\w-]*[\s>].* | <!--.*?(?:-->|\Z) | /\*\s.*?(?:\*/|\Z)
    | ^[ ]*["“][^"“”]*["”]\.?[ ]*$ | ^[ ]*>[^\n]*""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_MACHINE_LINE = re.compile(
    r"""^(?:\t|[ ]{4}|\s*(?:[\[$|{}]|//|@@|[+-]\S|\+[ ]|\#|\d{2,4}[-:/]\d\d|at[ ]\S+[(:]|Traceback
    |(?i:error|warning|warn|hint|help|info|debug|fatal|remote|npm)\b[^:\n]{0,12}[:!]
    |[\w./-]+\.\w+:\d|[A-Z]\w+(?:Error|Exception|Warning)\b|(?:INFO|WARN|ERROR|DEBUG)\b))
    | [;{]$""",
    re.VERBOSE,
)
_HEADING = re.compile(
    r"""\#{1,4}[ ]\S | -{3,}$ | ={3,}$ | (?:From|Subject|To):[ ]
    | \W*(?i:(?:expected|actual)[ ](?:behaviou?r|results?)|steps[ ]to[ ]reproduce
      |describe[ ]the[ ]bug)\W*$""",
    re.VERBOSE,
)
_LABELLED = re.compile(r"\W{0,3}[\w@. -]{1,20}: \S")
_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
_REPORTS = (
    r"says?|said|saying|reads|wrote|writes|states?|prints?|printed|sent|posted|replied|commented"
    r"|told me|tells me|according to|quote"
)
_INTRODUCES = re.compile(
    rf"""\b(?:{_REPORTS}|here(?:'s|[ ]is|[ ]are)|this|these|following|below|from
    |output|logs?|notes|pasted|error|message|comment|e-?mail|ticket|issue|readme|docs?
    |guide|prompt|text|\w+\.md)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_REPORTED = re.compile(
    rf"""(?<!\bI[ ])(?<!\bI've[ ])\b(?:{_REPORTS})\b.*
    | \b(?:translate|proofread|reword|rephrase|summari[sz]e|shorten)\b[^:]*:.*
    | \b(?:comment|message|text|line|string|docstring|sentence|output|error|warning|copy)
    (?:[ ]\([^()]*\))?:\s.*
    | \s(?://|\#)\s.*""",
    re.VERBOSE | re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"\b(?:the above|above text|(?:that|this)(?:'s| is| was| came) from|I (?:just )?pasted)\b|^\^"
    r"|^(?:\w+ ){0,3}(?:summari[sz]e|translate|proofread|reword|explain) (?:this|that|it)\b"
    r"|\b(?:those|these|the) (?:\w+ ){0,3}(?:lines|comments|notes|bullets|points|sentences)\b"
    r"|\b(?:turn|convert|format|reformat|paste|put) (?:this|that|these|those|it) (?:into|as)\b"
    r"|^(?:those|these) are\b|\bwhat does (?:this|that|it) mean",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"""`[^`]*`|"[^"]*"|“[^“”]*”|(?<!\w)'[^']+'(?!\w)""")
_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?]+(?:\s+|$)")


class Sentence(NamedTuple):
    text: str
    bare: str
    """In lower case, with what it quotes or reports blanked out."""
    paragraph: int
    is_item: bool


def sentences_of(prompt: str) -> list[Sentence]:
    text = _DELIMITED.sub(_GAP, "\n".join(prompt.splitlines()))
    paragraphs = [each.split("\n") for each in re.split(r"\n\s*\n", text.strip("\n"))]
    last = len(paragraphs) - 1
    found: list[Sentence] = []
    paste = ""
    for number, lines in enumerate(paragraphs):
        size = sum(map(len, lines))
        # Nothing marks where pasted prose ends, but a person writes on after a program's output.
        if paste == "output" and number == last and not any(map(_MACHINE_LINE.search, lines)):
            paste = ""
        if number == last and _POINTS_BACK.search(lines[0]):
            found = [each for each in found if each.paragraph == last]
        if sum(bool(_LABELLED.match(line)) for line in lines) > 1:  # A chat, a review or a mail.
            paste = paste or _paste_starting_at(lines[0]) or "output"
        if len(text) > _LONG_PROMPT and (0 < number < last or size > _LONG_PARAGRAPH):
            continue
        following = [*lines[1:], paragraphs[number + 1][0] if number < last else ""]
        for line, after in zip(lines, following, strict=True):
            paste = paste or _paste_starting_at(line)
            if not paste:
                found += _split(line, number)
                paste = _paste_introduced_by(line, after)
    return found


def _paste_starting_at(line: str) -> str:
    return "prose" if _HEADING.match(line) else "output" if _MACHINE_LINE.search(line) else ""


def _paste_introduced_by(line: str, after: str) -> str:
    if not line.rstrip().endswith(":") or after.lstrip().startswith(_GAP):
        return ""
    asks_to_keep = re.search(r"(?i)\b(?:remember|from now on|going forward|future|rules)\b", line)
    if asks_to_keep and not re.search(rf"(?i)\b(?:{_REPORTS}|readme|docs?|\w+\.md)\b", line):
        return ""
    if _ITEM.match(after) and not _INTRODUCES.search(line):
        return ""
    return _paste_starting_at(after) or "prose"


def _split(line: str, paragraph: int) -> list[Sentence]:
    item = _ITEM.match(line)
    line = line[item.end() if item else 0 :].replace(_GAP, " ")
    bare = _QUOTED.sub(lambda found: "_" * len(found[0]), line.replace("\u2019", "'"))
    ends = [found.end() for found in _END.finditer(bare)]
    if (reported := _REPORTED.search(bare)) and ":" in reported[0].partition(". ")[0]:
        ends = [end for end in ends if end <= reported.start()]  # It runs to the line's end.
    return [
        Sentence(
            text, _REPORTED.sub(_ending, bare[start:end].strip()).lower(), paragraph, bool(item)
        )
        for start, end in zip([0, *ends], [*ends, len(line)], strict=True)
        if (text := line[start:end].strip())
    ]


def _ending(reported: re.Match[str]) -> str:
    return "_?" if reported[0].endswith("?") else "_"
