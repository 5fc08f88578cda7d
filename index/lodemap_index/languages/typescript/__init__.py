"""TypeScript and JavaScript, with JSX."""

import re

from lodemap_index.languages.spec import Language
from lodemap_index.languages.typescript.modules import ScriptModules
from lodemap_index.model.declarations import INDEX, WHOLE

GLOBAL = "global"
"""The merge key of the names that scripts declare."""

_MODULE_SYNTAX = re.compile(rb"(?m)^(?:import [^(]|export |module\.exports\b)")
_DEFAULT_IMPORT = re.compile(rb"\bimport\b\s*(?!type\s*[{*])[^\s{*\"'(.]")


def _module_name(path: str) -> str:
    return re.sub(r"(/index)?(\.d)?\.\w+$", "", path).replace("/", ".")


def _implied_names(text: bytes) -> list[str]:
    """A default import names nothing of what it imports, nor a script the scope it shares."""
    names = [WHOLE] if b"import" in text or b"export" in text or b"require" in text else []
    if not _MODULE_SYNTAX.search(text):
        names.append(GLOBAL)
    return [*names, "default"] if _DEFAULT_IMPORT.search(text) else names


LANGUAGE = Language(
    name="typescript",
    package=__name__,
    prelude="prelude.ts.txt",
    dialects={
        "typescript": (".ts", ".mts", ".cts"),
        "tsx": (".tsx",),
        "javascript": (".js", ".jsx", ".mjs", ".cjs"),
    },
    interpreters={"node": "javascript", "bun": "typescript", "deno": "typescript"},
    distributions=("tree-sitter-javascript", "tree-sitter-typescript"),
    modules=ScriptModules,
    manifests=(".json",),
    module_name=_module_name,
    implied_names=_implied_names,
    hidden_from_star=lambda name: name in ("default", WHOLE),
    constructors=("constructor",),
    protocols={
        "element": (("[Symbol.iterator]", "__next"), ("[Symbol.asyncIterator]", "__next")),
        "awaited": (("__awaited",),),
        "item": ((INDEX,),),
    },
    sequence="Array",
    string="String",
    separate_statics=True,
    subscripts_members=True,
    siblings=True,
)
