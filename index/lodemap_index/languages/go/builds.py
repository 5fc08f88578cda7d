"""Whether a file is in the usual build, taken to be Linux on amd64 with no tags."""

import re

_CONSTRAINT = re.compile(rb"(?m)^//(?:go:build (.{1,200})| \+build (.{1,200}))")
_SET = re.compile(r"linux|amd64|unix|cgo|gc|go1\.\d+")
_ELSEWHERE = re.compile(
    r"_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|netbsd|openbsd|plan9|solaris|wasip1|windows|zos"
    r"|386|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)(_amd64)?(_test)?\.go$"
)


def is_named_for_elsewhere(path: str) -> bool:
    return bool(_ELSEWHERE.search(path))


def is_constrained_out(text: bytes) -> bool:
    found = _CONSTRAINT.search(text, 0, 4096)
    if found is None:
        return False
    written = found[1] or b"||".join(found[2].split()).replace(b",", b"&&")
    formula = re.sub(
        r"[\w.]+", lambda tag: "1" if _SET.fullmatch(tag[0]) else "0", written.decode()
    )
    formula, before = "".join(formula.split()), ""
    while formula != before:
        before = formula
        for pattern, value in _STEPS:
            formula, count = re.subn(pattern, value, formula)
            if count:
                break
    return formula == "0"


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
