"""C, C++ and Objective-C, which include each other's headers."""

import re

from lodemap_index.languages.c import includes
from lodemap_index.languages.c.dialects import refine
from lodemap_index.languages.spec import Language

_CATEGORY = re.compile(rb"@i(?:nterface|mplementation)\s+\w+\s*(?:<[^<>]*>\s*)?\(\s*\w")
_CATEGORY_HINT = "_objc_category"


def _implied_names(text: bytes) -> list[str]:
    """Any sign may call an operator."""
    return ["operator", _CATEGORY_HINT] if _CATEGORY.search(text) else ["operator"]


LANGUAGE = Language(
    name="c",
    package=__name__,
    prelude="prelude.cpp.txt",
    dialects={
        "cpp": (
            ".cc",
            ".cpp",
            ".cxx",
            ".c++",
            ".hh",
            ".hpp",
            ".hxx",
            ".h++",
            ".ipp",
            ".tpp",
            ".inl",
            ".tcc",
        ),
        "c": (".c", ".h"),
        "objc": (".m", ".mm", ".pch"),
    },
    distributions=("tree-sitter-c", "tree-sitter-cpp", "tree-sitter-objc"),
    refine_dialect=refine,
    modules=includes.Includes,
    module_name=includes.stem,
    packages=includes.scan,
    implied_names=_implied_names,
    call_member="operator()",
    subscripts_members=True,  # No source does, but that is how a macro takes an argument's field.
    extends_types=True,
    extension_hint=_CATEGORY_HINT,
    protocols={
        "pointee": (("operator->",),),
        "entered": (("operator*",),),
        "item": (("operator[]",),),
        "element": (("begin", "operator*"),),
    },
    static=True,
    overloads=True,
    string="string",
    primitives=frozenset(("_bool", "_char", "_int", "_unsigned", "_long", "_float")),
)
