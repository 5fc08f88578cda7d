"""What a file is for, as far as its path tells: prose, a template, markup or configuration."""

import re
from functools import lru_cache

from lodemap_index.navigation.mentions.reasons import (
    CONFIGURATION,
    MARKUP,
    OTHER_LANGUAGE,
    TEMPLATE,
)

PROSE = "prose"
DOCUMENT = "document"
"""Prose, but for any placeholders: a mail or a prompt is often a `.txt` or `.md` template."""


def _endings(words: str) -> str:
    return rf"\.({'|'.join(words.split())})\Z"


_DOCUMENTS = "md markdown txt rst adoc asciidoc org tex text"
_KINDS = {
    PROSE: "|".join(
        [
            _endings("lock lockb sum po pot xlf xliff arb strings stringsdict log patch diff"),
            _endings("css scss sass less styl svg map pem crt [1-8]"),
            r"(^|/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|packages\.lock\.json)\Z",
            r"(^|/)(\.\w*ignore|\.gitattributes|\.mailmap|\.editorconfig|CODEOWNERS)\Z",
            r"(^|/)(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUT\w+|CHANGE\w+|NEWS|HISTORY)"
            rf"([.-]\w+)?(\Z|{_endings(_DOCUMENTS)})",
            r"(^|/)(locales?|i18n|l10n|translations?|lang|messages)/.*"
            + _endings("json ya?ml toml properties xml ini"),
            r"(^|/)messages(_\w+)?\.properties\Z|(^|/)values[\w-]*/strings\.xml\Z",
            rf"(^|/)(docs?|documentation|man)/.*{_endings(_DOCUMENTS)}",
        ]
    ),
    DOCUMENT: _endings(_DOCUMENTS),
    TEMPLATE: _endings(
        r"x?html? jinja2? j2 njk twig liquid hbs handlebars mustache ejs erb haml slim pug jade tpl"
        r" tmpl template gotmpl gohtml templ jspx? ftlh? vm mako eex heex cshtml razor as[cp]x tera"
        r" blade\.php phtml vue svelte astro mdx qtpl jte peb"
    ),
    MARKUP: _endings("xml a?xaml fxml xib storyboard ui qml xslt? xsd plist resx wxml"),
    OTHER_LANGUAGE: _endings(
        "sql graphqls? gql proto thrift prisma groovy gradle dart exs? erl clj[sc]? hs ml fsx? vb"
        " r jl pl pm zig nim coffee elm pyx pxd ipynb feature robot s asm"
    ),
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_TEMPLATE_FOLDER = re.compile(r"(^|/)templates?/")


@lru_cache(maxsize=1 << 16)
def kind_of(path: str) -> str:
    """Any text that is not known to be something else may be read by the program."""
    kind = next(
        (kind for kind, pattern in _PATTERNS.items() if pattern.search(_lower_ending(path))), ""
    )
    return kind or (TEMPLATE if _TEMPLATE_FOLDER.search(path) else CONFIGURATION)


def is_markup_with_scripts(path: str) -> bool:
    """Of a code file: whether it is a component or a page."""
    return bool(_PATTERNS[TEMPLATE].search(path))


def _lower_ending(path: str) -> str:
    stem, dot, ending = path.rpartition(".")
    return stem + dot + ending.lower() if dot and "/" not in ending else path
