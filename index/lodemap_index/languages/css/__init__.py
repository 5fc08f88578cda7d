"""CSS, SCSS and Less, as an outline of their rules."""

from lodemap_index.languages.spec import Language

LANGUAGE = Language(
    name="css",
    package=__name__,
    dialects={"css": (".css",), "scss": (".scss",), "less": (".less",)},
    distributions=("tree-sitter-css",),
    is_program=False,
)
