"""From a text to its words, each with what it stands for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from lodemap_memory.agreement import lexicon
from lodemap_memory.agreement.lexicon import Entry, Tag, key_of

Shape = Literal["plain", "name", "code", "path", "command", "number"]
Role = Literal["subject", "verb", "object", "setting", "aside"]

_TOKEN = re.compile(
    r"""`[^`\n]+` | (?:YY(?:YY)?|MM|DD)(?:[-/.](?:YY(?:YY)?|MM|DD))+ | \d{4}-\d\d-\d\d
    | \d+:\d\d | \d[\d,]*\d{3}\b | \d+(?:\.\d+)*(?=[a-zA-Z]{1,3}\b)
    | [\w.]+@[\w.]*\w | [A-Za-z]\w*=[a-zA-Z][\w-]* | [a-z]{2}-[a-z]+-\d | \b[a-z]{2}-[A-Z]{2}\b
    | (?<![\w-])--?[a-zA-Z][\w-]* | [\w.~*<>{}-]*/[\w./*<>{}:-]*[\w/*>}]
    | [\w.-]+/ | (?:(?<!\w)[.@\#])?\w+(?:\.\w+)*(?:\(\)|\+\+|\#)? | [<>!=]=|[<>%] | [.;:!?](?=\s|$)
    | [,()\n\u2014] | \s-\s""",
    re.VERBOSE,
)
_CONTRACTIONS = (
    (re.compile(r"\b(?:can't|cannot)", re.IGNORECASE), "can not"),
    (re.compile(r"\bwon't", re.IGNORECASE), "will not"),
    (re.compile(r"n't\b"), " not"),
    (re.compile(r"\b(it|there|that)'s\b", re.IGNORECASE), r"\1 is"),
    (re.compile(r"\b(non|re)-(?!blocking|rais)|\bre-", re.IGNORECASE), r"\1"),
    (re.compile(r"\b([A-Z]{2,})s\b"), r"\1"),
    (re.compile(r"'re\b"), " are"),
    (re.compile(r"\b(?!lock-)(\w+)-free\b"), r"without \1"),
    (re.compile(r"\bhalf an?\b"), "0.5"),
    (re.compile(r"\blocalhost:(?=\d)"), "port "),
    (re.compile(r"'(?:ve|ll|d)\b"), ""),
)
_CODE = re.compile(r".*(?:_|[a-z][A-Z]|\w\.\w|\(\)).*|[-.@#].+")
_PATTERNS = {
    "date format": re.compile(r"(?:YY(?:YY)?|MM|DD)[-/.].*"),
    "date": re.compile(r"\d{4}-\d\d-\d\d"),
    "locale": re.compile(r"[a-z]{2}-[A-Z]{2}"),
    "colour": re.compile(r"#[0-9A-Fa-f]{6}"),
    "address": re.compile(r"[\w.]+@[\w.]+"),
}
_SETTING = re.compile(r"([\w.-]+)(?: ?= ?|: )(\S+)")
_NUMBER = re.compile(r"v?\d[\d.,:]*")
_NEGATIVE_PREFIX = re.compile(r"un(\w{3,}(?:ed|able))|non(\w{4,})|(\w{3,})less")
_NO_DENIALS = ("under", "uni", "regardless", "serverless", "headless", "wireless")
_LINKS = dict.fromkeys(("through", "via", "using", "by"), "with") | dict.fromkeys(
    ("into", "under", "at", "on", "inside", "to", "from"), "in"
)
_NOTHING = Entry()


@dataclass(slots=True, eq=False)
class Word:
    text: str
    """In lower case, but for code."""
    tag: Tag = "word"
    term: str = ""
    """What it is compared by; empty if it says nothing of its own."""
    shape: Shape = "plain"
    entry: Entry = field(default_factory=lambda: _NOTHING)
    values: dict[str, str] = field(default_factory=dict)
    """The dimensions that it is a value of."""
    label: str = ""
    """For a number, the term that it counts or numbers."""
    bound: Literal["", "least", "most"] = ""
    role: Role = "object"
    phrase: int = 0
    preposition: str = ""
    is_denied: bool = False

    @property
    def is_negation(self) -> bool:
        return self.tag in ("negation", "rejection") or self.text == "without"

    @property
    def link(self) -> str:
        """Its preposition, with one for all that tell a place and one for all that tell a means."""
        return _LINKS.get(self.preposition, self.preposition)


def terms_of(words: Iterable[Word]) -> set[str]:
    return {word.term for word in words if word.term}


def values_of(words: Iterable[Word], dimension: str) -> set[str]:
    return {word.values[dimension] for word in words if dimension in word.values}


def words_in(text: str) -> list[Word]:
    plain = text.replace("\u2019", "'")
    for pattern, replacement in _CONTRACTIONS:
        plain = pattern.sub(replacement, plain)
    tokens: list[str] = _TOKEN.findall(plain)
    found: list[Word] = []
    at = 0
    while at < len(tokens):
        word, length = _next(tokens, at, is_first=not found or found[-1].tag == "break")
        found.append(word)
        at += length
    return found


def _next(tokens: list[str], at: int, is_first: bool) -> tuple[Word, int]:
    token = tokens[at]
    if token in ",()":
        return Word(token, "comma"), 1
    if token.strip() in ".;:!?-\u2014":
        return Word(token, "break"), 1
    is_name = token[0] == "`" or (token[0].isupper() and (not is_first or token.isupper()))
    is_literal = token[0] == "`" or token in ("US", "IT")
    starts_phrase = tuple(key_of(t.strip("`")) for t in tokens[at : at + 2]) in lexicon.followers()
    for length in range(
        min(lexicon.LONGEST_PHRASE if starts_phrase else 1, len(tokens) - at), 0, -1
    ):
        parts = [each.strip("`").lower() for each in tokens[at : at + length]]
        text = " ".join(parts)
        entry = lexicon.entries().get(" ".join(map(key_of, parts)))
        after = lexicon.entries().get(key_of("".join(tokens[at + length : at + length + 1])))
        if length > 1 and parts[-1] == "in" and after and after.values:
            continue  # `Logged in production` has nobody log in.
        if text in lexicon.TAGS and not is_literal and not (entry and entry.negates):
            return Word(text, lexicon.TAGS[text]), length
        if entry is not None and (token[0] != "`" or entry.values or entry.named_values):
            return _known(
                text, entry, is_name or (token[0].isupper() and not entry.is_verb)
            ), length
    return _unknown(token, is_name), 1


def _known(text: str, entry: Entry, is_name: bool) -> Word:
    values = entry.values | entry.named_values if is_name else dict(entry.values)
    term = entry.term
    if term is None or (is_name and entry.named_values):
        term = next((v for d, v in values.items() if d != "place"), key_of(text))
    elif not term and text.endswith(("ion", "ions", "er", "ers")) and not entry.negates:
        term = "" if text in ("prefer", "prefers", "lower") else key_of(text)
    elif not term and values:
        term = next(iter(values.values()))
    tag: Tag = "negation" if entry.negates and not term else "word"
    shape: Shape = "name" if lexicon.TOOLS & values.keys() else "plain"
    return Word(text, tag, term, shape, entry, values)


def _unknown(token: str, is_name: bool) -> Word:
    bare = token.strip("`")
    if bare[:1] == "v" and _NUMBER.fullmatch(bare):
        return Word(bare, term=bare, shape="name", values={"version": bare})
    if _NUMBER.fullmatch(bare):
        return Word(bare, term=bare, shape="number")
    for dimension, pattern in _PATTERNS.items():
        if pattern.fullmatch(bare):
            return Word(bare, term=bare, shape="code", values={dimension: bare})
    if found := _SETTING.fullmatch(bare):
        return Word(bare, term=bare, shape="code", values={f"{found[1].lower()}=": found[2]})
    if " " in bare:
        program = lexicon.entries().get(key_of(bare.split()[0] if bare.strip() else ""), _NOTHING)
        return Word(bare, term=bare, shape="command", values=program.values | program.named_values)
    if "/" in bare:
        return Word(bare, term=bare.strip("/") + "/", shape="path")
    if token[0] == "`" or _CODE.fullmatch(bare):
        return Word(bare, term=bare.removesuffix("()").lower(), shape="code")
    text = bare.lower()
    if (found := _NEGATIVE_PREFIX.fullmatch(text)) and not text.startswith(_NO_DENIALS):
        root = key_of(found[1] or found[2] or found[3])
        term = lexicon.entries().get(root, _NOTHING).term
        return Word(text, term=root if term is None else term, entry=Entry(negates=True))
    word = Word(text, term=key_of(text), shape="name" if is_name else "plain")
    if any(map(str.isdigit, text)):  # `HS256` and `RS256` are two of a kind, as are two regions.
        word.shape, word.values = "name", {re.sub(r"[a-z]+", "a", re.sub(r"\d+", "0", text)): text}
    return word
