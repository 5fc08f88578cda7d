"""Go."""

import re

from lodemap_index.languages.go.builds import is_constrained_out
from lodemap_index.languages.go.modules import VARIANT, GoModules
from lodemap_index.languages.spec import Language

_PACKAGE = re.compile(rb"(?m)^package[ \t]+(\w+)[ \t]*(?:$|;|/[/*])")


def _packages(text: bytes) -> list[str]:
    return [name.decode() for name in _PACKAGE.findall(text)[:2]] + [VARIANT] * is_constrained_out(
        text
    )


LANGUAGE = Language(
    name="go",
    package=__name__,
    prelude="prelude.go.txt",
    dialects={"go": (".go",)},
    distributions=("tree-sitter-go",),
    modules=GoModules,
    manifests=("go.mod",),
    packages=_packages,
    protocols={"element": (("_item",),), "item": (("_item",),)},
    static=True,
    structural=True,
    extends_types=True,
    sequence="_tuple",
    string="string",
)
