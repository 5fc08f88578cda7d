"""The conventions that each language's docs follow."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Style:
    language: str = ""
    """The one that its examples are highlighted as."""
    markdown: bool = False
    """Whether emphasis, backslashes and entities mean what they do in Markdown."""
    rest: bool = False
    html: bool = False
    tags: str = ""
    """The characters that start a tag such as `@param`."""
    indented_code: int = 4
    """How far a block is indented to be code; 0 if indentation means nothing."""
    bracket_links: bool = False
    """Whether `[Name]` refers to code."""
    hidden_lines: bool = False
    """Whether an example's lines that start with `#` are for the compiler alone."""


_JSDOC = Style(markdown=True, html=True, tags="@")
_JAVADOC = Style(html=True, tags="@", indented_code=0)
_DOXYGEN = Style(markdown=True, html=True, tags="@\\")
_STYLES = {
    "python": Style(rest=True, tags="@"),
    "java": _JAVADOC,
    "apex": _JAVADOC,
    "csharp": _JAVADOC,
    "kotlin": replace(_JSDOC, bracket_links=True),
    "rust": Style(markdown=True, html=True, bracket_links=True, hidden_lines=True),
    "go": Style(indented_code=1, bracket_links=True),
    "ruby": replace(_JSDOC, indented_code=2),
    "shell": Style(tags="@", indented_code=2),
    "c": _DOXYGEN,
    "cpp": _DOXYGEN,
    "objc": _DOXYGEN,
}
_HIGHLIGHTED_AS = {
    "notebook": "python",
    "rust-library": "rust",
    "objc": "objective-c",
    "vue": "typescript",
    "vue-jsx": "tsx",
    "svelte": "typescript",
    "astro": "typescript",
}


def highlighted_as(dialect: str) -> str:
    return _HIGHLIGHTED_AS.get(dialect, dialect)


def style_of(dialect: str) -> Style:
    language = highlighted_as(dialect)
    return replace(_STYLES.get(dialect) or _STYLES.get(language, _JSDOC), language=language)
