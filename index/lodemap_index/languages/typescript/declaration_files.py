"""What a `.d.ts` file adds to every program that has it, read without parsing it."""

import re
from typing import NamedTuple

_HEAD = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_REFERENCE = re.compile(r"""///\s*<reference\s+(path|types|lib)\s*=\s*["']([^"'\n]+)""")
_KEYWORDS = "interface|var|function|type|namespace|const enum|const|let|class|enum|module"
_AT_MARGIN = re.compile(rf"\n(?:declare )?(?:abstract )?(?:{_KEYWORDS}) ([\w$]+)")
_TOKEN = re.compile(
    r"""/\*(?:[^*]++|\*(?!/))*+|//[^\n]*|"[^"\n]*"|'[^'\n]*'|(?P<brace>[{}])"""
    r"""|module\s+["'](?P<module>[^"'\n]+)["']|(?P<opens>global\s*\{)"""
    r"|export\s+as\s+namespace\s+(?P<umd>[\w$]+)|(?P<linked>import|export)(?![\w$(])"
    rf"|(?:{_KEYWORDS})\s+(?P<name>[\w$]+)|[\w$]+"
)
_MODULE_SYNTAX = re.compile(r"(?m)^(?:import [^(]|export )")
_ADDS = re.compile(r"global\s*\{|declare module|export as namespace")


class Declarations(NamedTuple):
    references: list[tuple[str, str]]
    """Each with its kind: `path`, `types` or `lib`."""
    names: list[str]
    """The global ones."""
    modules: list[str]
    """Those that it declares or, if it is a module itself, adds to."""
    is_module: bool


def references_of(text: str) -> list[tuple[str, str]]:
    head = _HEAD.match(text)
    return _REFERENCE.findall(head[0] if head else "")


def of_compilers_lib(text: str) -> Declarations:
    """These are large, and always laid out alike."""
    if "declare global" in text:
        return declarations(text)
    return Declarations(references_of(text), _AT_MARGIN.findall(f"\n{text}"), [], False)


def declarations(text: str) -> Declarations:
    if not _ADDS.search(text) and _MODULE_SYNTAX.search(text):
        return Declarations(references_of(text), [], [], True)
    outermost, names, modules, is_module = [], [], [], False
    blocks: list[bool] = []  # Whether each open brace is that of `global`.
    for token in _TOKEN.finditer(text):
        match token.lastgroup:
            case None:
                continue
            case "brace" if token[0] == "}":
                del blocks[-1:]
            case "brace" | "opens":
                blocks.append(token.lastgroup == "opens")
            case "name" if not blocks:
                outermost.append(token["name"])
            case "name" if blocks[-1]:
                names.append(token["name"])
            case "umd":
                names.append(token["umd"])
            case "module" if not blocks:
                modules.append(token["module"])
            case "linked" if not blocks:
                is_module = True
    shared = names if is_module else outermost + names
    return Declarations(references_of(text), shared, modules, is_module)
