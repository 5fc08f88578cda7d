"""The features that a user has switched off, since another language server gives them."""

import contextlib
import posixpath
from collections.abc import Iterator
from contextvars import ContextVar

from lsprotocol import types

from lodemap_base.errors import quoted

METHODS: dict[str, tuple[str, ...]] = {
    "definition": (types.TEXT_DOCUMENT_DEFINITION,),
    "typeDefinition": (types.TEXT_DOCUMENT_TYPE_DEFINITION,),
    "implementation": (types.TEXT_DOCUMENT_IMPLEMENTATION,),
    "references": (types.TEXT_DOCUMENT_REFERENCES,),
    "highlights": (types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT,),
    "outline": (types.TEXT_DOCUMENT_DOCUMENT_SYMBOL,),
    "workspaceSymbols": (types.WORKSPACE_SYMBOL,),
    "callHierarchy": (types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY,),
    "typeHierarchy": (types.TEXT_DOCUMENT_PREPARE_TYPE_HIERARCHY,),
    "rename": (types.TEXT_DOCUMENT_RENAME, types.TEXT_DOCUMENT_PREPARE_RENAME),
    "fileRename": (types.WORKSPACE_WILL_RENAME_FILES,),
    "completion": (types.TEXT_DOCUMENT_COMPLETION,),
    "signatureHelp": (types.TEXT_DOCUMENT_SIGNATURE_HELP,),
    "folding": (types.TEXT_DOCUMENT_FOLDING_RANGE,),
    "selectionRanges": (types.TEXT_DOCUMENT_SELECTION_RANGE,),
    # These share their methods with other features, so their handlers ask for themselves.
    "hover": (),
    "noteLenses": (),
    "testLenses": (),
    "noteActions": (),
    "importFixes": (),
    "diagnostics": (),
    "testDiagnostics": (),
}
FEATURE_OF = {method: feature for feature, methods in METHODS.items() for method in methods}

_FORM = '{"rename": true, "hover": ["python"]}'
_LANGUAGE_IDS = {
    "python": ("py", "pyi", "pyw"),
    "javascript": ("js", "mjs", "cjs"),
    "javascriptreact": ("jsx",),
    "typescript": ("ts", "mts", "cts"),
    "typescriptreact": ("tsx",),
    "markdown": ("md", "markdown"),
    "restructuredtext": ("rst",),
    "rust": ("rs",),
    "ruby": ("rb", "rake", "gemspec", "ru"),
    "csharp": ("cs", "csx"),
    "kotlin": ("kt", "kts"),
    "c": ("h",),
    "cpp": ("cc", "cxx", "c++", "hh", "hpp", "hxx", "h++", "ipp", "tpp", "inl", "tcc"),
    "objective-c": ("m",),
    "objective-cpp": ("mm",),
    "shellscript": ("sh", "bash", "zsh", "ksh"),
    "scala": ("sc", "sbt"),
    "php": ("phtml",),
    "apex": ("cls", "trigger"),
}
_VIM_NAMES = {
    "csharp": "cs",
    "shellscript": "sh",
    "objective-c": "objc",
    "objective-cpp": "objcpp",
    "restructuredtext": "rst",
}
_OFF_FOR_NOW: ContextVar[str] = ContextVar("off_for_now", default="")


def language_of(uri: str) -> str:
    """The specification's id for a file that is not open. Most others are their own endings."""
    ending = posixpath.splitext(uri)[1][1:]
    return next((name for name, own in _LANGUAGE_IDS.items() if ending in own), ending)


@contextlib.contextmanager
def without(feature: str) -> Iterator[None]:
    """Switch a feature off for the request in hand."""
    token = _OFF_FOR_NOW.set(feature)
    try:
        yield
    finally:
        _OFF_FOR_NOW.reset(token)


class Switches:
    def __init__(self) -> None:
        self._off: dict[str, bool | list[str]] = {}

    def configure(self, disabled: object) -> list[str]:
        """Take the setting `disable`, and return what is wrong with it."""
        # Lua cannot tell an empty object from an empty list.
        if not isinstance(disabled, dict) and disabled != []:
            return [f"the setting disable must be an object, such as {_FORM}"]
        self._off, problems = {}, []
        for feature, where in dict(disabled).items():
            is_list = isinstance(where, list) and all(isinstance(each, str) for each in where)
            if feature not in METHODS:
                problems.append(
                    f"the setting disable names no feature {quoted(feature)};"
                    f" choose from {', '.join(METHODS)}"
                )
            elif is_list or isinstance(where, bool):
                self._off[feature] = where
            else:
                problems.append(f"disable.{feature} must be true, false or a list of languages")
        return problems

    def is_off(self, feature: str, language: str = "") -> bool:
        where = feature == _OFF_FOR_NOW.get() or self._off.get(feature, False)
        if isinstance(where, bool):
            return where
        return language in where or _VIM_NAMES.get(language) in where

    def unoffered(self) -> list[str]:
        """The methods that are off in every language."""
        return [method for method, feature in FEATURE_OF.items() if self._off.get(feature) is True]
