"""Build constraints. The usual build is taken to be Linux on amd64 with no tags."""

import re
from collections.abc import Callable

from lodemap_index.languages.rules import word_set

UNIXES = word_set(
    "aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris"
)
SYSTEMS = UNIXES | word_set("js nacl plan9 wasip1 windows zos")
PROCESSORS = word_set(
    "386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x sparc64"
    " wasm"
)
TAG = re.compile(r"[\w.]+")

_CONSTRAINT = re.compile(rb"(?m)^//(?:go:build (.{1,200})| \+build (.{1,200}))")
_SET = re.compile(r"linux|amd64|unix|cgo|gc|go1\.\d+")


def tags_in_name(path: str) -> list[str]:
    """The system and the processor that a name such as `poll_linux_arm.go` asks for."""
    stem = path.rpartition("/")[2].partition(".")[0]
    words, tags = stem.removesuffix("_test").split("_")[1:], list[str]()
    for known in PROCESSORS, SYSTEMS:
        if words and words[-1] in known:
            tags.insert(0, words.pop())
    return tags


def is_named_for_elsewhere(path: str) -> bool:
    return not all(map(_SET.fullmatch, tags_in_name(path)))


def written_constraint(text: bytes) -> str:
    """As `//go:build` spells it; empty if there is none."""
    found = _CONSTRAINT.search(text, 0, 4096)
    if found is None:
        return ""
    return (found[1] or b" || ".join(found[2].split()).replace(b",", b" && ")).decode().strip()


def is_constrained_out(text: bytes) -> bool:
    return not holds(written_constraint(text), _SET.fullmatch)


def holds(constraint: str, is_set: Callable[[str], object]) -> bool:
    """One that is empty or malformed holds."""
    formula = TAG.sub(lambda tag: "1" if is_set(tag[0]) else "0", constraint)
    formula, before = "".join(formula.split()), ""
    while formula != before:
        before = formula
        for pattern, value in _STEPS:
            formula, count = re.subn(pattern, value, formula)
            if count:
                break
    return formula != "0"


# In order of precedence.
_STEPS = (
    (r"\(([01])\)", r"\1"),
    ("!1", "0"),
    ("!0", "1"),
    ("1&&1", "1"),
    ("[01]&&[01]", "0"),
    (r"(?<![&!])0\|\|([01])(?!&)", r"\1"),
    (r"(?<![&!])1\|\|[01](?!&)", "1"),
)
