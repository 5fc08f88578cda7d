"""Swift. All files share one scope, as those of a module do."""

from lodemap_index.languages.spec import Language
from lodemap_index.lowering.packages import Packages

LANGUAGE = Language(
    name="swift",
    package=__name__,
    prelude="prelude.swift.txt",
    dialects={"swift": (".swift",)},
    distributions=("tree-sitter-swift",),
    interpreters={"swift": "swift"},
    modules=Packages,
    extends_types=True,
    extension_hint="extension",
    call_member="callAsFunction",
    protocols={"element": (("makeIterator", "next"),)},
    separate_statics=True,
    static=True,
    overloads=True,
    keyword_arguments=True,
    root="Any",
    sequence="_tuple",
    string="String",
)
