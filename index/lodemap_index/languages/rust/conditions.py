"""Guess whether an ordinary build has the code under a `cfg`, to choose among a library's twins.

Facts may not depend on the machine, so that is a build for 64-bit Linux, with every feature on.
"""

import re

_CONDITION = re.compile(r"#\[cfg ?\((.*?)\) ?\]", re.DOTALL)
_TOKEN = re.compile(r'\w+(?:\s*=\s*"[^"]*")?|[()]')
_TRUE = re.compile(
    r'(feature|target_has_atomic\w*)=.*|unix|\w+="(linux|unix|x86_64|64|gnu|little|unwind)"|_'
)
_UNUSUAL_WRAPPER = re.compile(r"(?:^|_)(?:not|no|wasm|wasi|windows|loom)(?:_|$)")


def holds(condition: str) -> bool:
    calls: list[tuple[str, list[bool]]] = [("all", [])]
    tokens = ["".join(token.split()) for token in _TOKEN.findall(condition)]
    for token, after in zip(tokens, [*tokens[1:], ""], strict=False):
        if after == "(":
            calls.append((token, []))
        elif token == ")" and calls[1:]:
            name, given = calls.pop()
            calls[-1][1].append(all(given) if name == "all" else any(given) == (name == "any"))
        elif token != "(":
            calls[-1][1].append(bool(_TRUE.fullmatch(token)))
    return all(calls[0][1])


def is_built(attributes: str) -> bool:
    return all(map(holds, _CONDITION.findall(attributes)))


def wraps_what_is_built(macro: str, definition: str) -> bool:
    """Of a macro like `cfg_net! { .. }`: by its first condition, or else by its name."""
    if found := _CONDITION.search(definition):
        return holds(found[1])
    return not _UNUSUAL_WRAPPER.search(macro)
