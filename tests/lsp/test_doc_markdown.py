"""Docs become readable Markdown, and never markup that their author should not control."""

import random

import pytest
from markdown_it import MarkdownIt

from lodemap_lsp.doc_markdown import parameter_doc, to_markdown

CASES = {
    "sphinx": (
        "python",
        "Load a :class:`~flask.Config` from ``path``, as\n`the guide <https://a.example/x>`_ says::"
        "\n\n    load(*paths)\n\n:param path: where it\n    is.\n:type path: str\n"
        ":raises OSError: if it is gone.\n:return: *whether* it was read.\n\n"
        ".. versionadded:: 2.0\n   The ``path``.",
        "Load a `Config` from `path`, as [the guide](https://a.example/x) says:\n\n"
        "```python\nload(*paths)\n```\n\n*Added in 2.0*: The `path`.\n\n"
        "**Parameters**\n\n- `path` (`str`) — where it is.\n\n"
        "**Raises**: `OSError` — if it is gone.\n\n**Returns**: *whether* it was read.",
    ),
    "google": (
        "python",
        "Call __init__ with *args.\n\nArgs:\n    path (str): where it\n        is.\n"
        "    **more: the rest.\n\nReturns:\n    bool: whether.\n\nExample:\n    >>> f(1)\n    2",
        "Call \\_\\_init\\_\\_ with \\*args.\n\n**Parameters**\n\n- `path` (`str`) — where it is.\n"
        "- `**more` — the rest.\n\n**Returns**: `bool` — whether.\n\n"
        "**Example**\n\n```python\n>>> f(1)\n2\n```",
    ),
    "numpy": (
        "python",
        "Sum.\n\nParameters\n----------\npath, other : str\n    where it is.\n\n"
        "Returns\n-------\nint\n    The sum.\n\nNotes\n-----\n- one\n- two",
        "Sum.\n\n**Parameters**\n\n- `path, other` (`str`) — where it is.\n\n"
        "**Returns**: `int` — The sum.\n\n**Notes**\n\n- one\n- two",
    ),
    "jsdoc": (
        "typescript",
        "Reads an Array<T>, like {@link Reader.read}.\n@param {string} path - where it is.\n"
        "@returns the **text**\n@example\nread(<p>a</p>)\n@deprecated Use `load`.",
        "Reads an Array\\<T>, like `Reader.read`.\n\n**Example**\n\n```typescript\nread(<p>a</p>)\n"
        "```\n\n**Deprecated**: Use `load`.\n\n**Parameters**\n\n- `path` (`string`) — where it is."
        "\n\n**Returns**: the **text**",
    ),
    "javadoc": (
        "java",
        "Reads a {@code List<T>} &amp; <b>more</b>.\n<p>See {@link Files#read(Path, int)}:\n<ul>\n"
        "<li>one\n<li>two</li>\n</ul>\n<pre>{@code\n  if (a) { b(); }\n}</pre>\n"
        "@param <T> the type\n@param path where it\n       is.\n@throws IOException if gone",
        "Reads a `List<T>` & **more**.\n\nSee `Files.read(Path, int)`:\n\n- one\n- two\n\n"
        "```java\nif (a) { b(); }\n```\n\n**Type parameters**: `T` — the type\n\n"
        "**Parameters**\n\n- `path` — where it is.\n\n**Throws**: `IOException` — if gone",
    ),
    "kdoc": (
        "kotlin",
        "Reads [path], not a[0].\n@param path where it is.",
        "Reads `path`, not a\\[0\\].\n\n**Parameters**\n\n- `path` — where it is.",
    ),
    "phpdoc": (
        "php",
        "@param array<int, string> $path where it is.\n@return static",
        "**Parameters**\n\n- `$path` (`array<int, string>`) — where it is.\n\n"
        "**Returns**: `static`",
    ),
    "rustdoc": (
        "rust-library",
        "Makes a [`Vec`], or [a map](crate::Map), by [the book].\n\n# Arguments\n\n"
        "* `path` - where it is.\n\n```no_run\n# use a::b;\n#[test]\nlet x = 1;\n```\n\n"
        "[the book]: https://a.example/book\n[`Vec`]: std::vec::Vec",
        "Makes a `Vec`, or a map, by [the book](https://a.example/book).\n\n**Arguments**\n\n"
        "- `path` - where it is.\n\n```rust\n#[test]\nlet x = 1;\n```",
    ),
    "go": (
        "go",
        "Read fills a *Buffer from an [io.Reader]:\n\n\tn := Read(r)\n\n# Errors\n\n  - one\n  - two",
        "Read fills a \\*Buffer from an `io.Reader`:\n\n```go\nn := Read(r)\n```\n\n**Errors**\n\n"
        "- one\n- two",
    ),
    "xml": (
        "csharp",
        '<summary>\nReads a <see cref="List{T}"/>, or <c>null</c>.\n</summary>\n'
        '<param name="path">where it is.</param>\n<returns>The <paramref name="path"/>.</returns>',
        "Reads a `List<T>`, or `null`.\n\n**Parameters**\n\n- `path` — where it is.\n\n"
        "**Returns**: The `path`.",
    ),
    "doxygen": (
        "cpp",
        "\\brief Reads \\p path.\n\\param[in] path where it is.\n\n@code\nread(a);\n@endcode",
        "Reads `path`.\n\n```cpp\nread(a);\n```\n\n**Parameters**\n\n- `path` — where it is.",
    ),
    "scaladoc": (
        "scala",
        "Reads a [[a.File]]:\n{{{\n  read(a)\n}}}",
        "Reads a `a.File`:\n\n```scala\nread(a)\n```",
    ),
    "ldoc": (
        "lua",
        "@string[opt] path where it is.",
        "**Parameters**\n\n- `path` (`string`) — where it is.",
    ),
    "table": (
        "rust",
        "| a | b |\n|---|:-:|\n| `1` | <x> |",
        "| a | b |\n| --- | --- |\n| `1` | \\<x> |",
    ),
    "strangers": (
        "typescript",
        "![logo](https://a.example/l.png) [run](command:x) <script>a</script> a@b.example $(zap)",
        "[logo](https://a.example/l.png) run \\<script>a\\</script> `a@b.example` \\$(zap)",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_doc_becomes_markdown(name):
    dialect, doc, expected = CASES[name]
    assert to_markdown(doc, dialect) == expected
    assert to_markdown(doc.replace("\n", "\r\n"), dialect) == expected
    assert parameter_doc(doc, dialect, "path") == ("where it is." if "where it" in doc else "")
    assert parameter_doc(doc, dialect, "absent") == ""


PIECES = [
    *"`*_[]()<>!\\|#-:{}@~ \n\n\n\t\r",
    *["``", "```", "\n```\n", "~~~", "    ", "\n- ", "\n1. ", "\n> ", "\n|-|-|\n", "**", "word"],
    *["<img src=x>", "<b>", "</b>", "<code>", "</code>", "<pre>", "</pre>", "<li>", "<ul>", "<br>"],
    *["<tr>", "<td>", "&lt;", "&#10;", "&#96;", "&#124;", "<a href='command:x'>", "</a>", "<!--"],
    *["[a](command:x)", "![a](https://a.example)", "[a]", "\n[a]: file:///x\n", "<command:x>"],
    *["https://a.example/", "{@link ", "{@code ", "\n@param ", "\n@example ", "\n@see ", "`_"],
    *["\n:param a: ", ":ref:`", "::\n\n  ", "\n.. note:: ", "\nArgs:\n  ", "\n>>> ", "\n---\n"],
]


@pytest.mark.parametrize("dialect", ["python", "typescript", "java", "rust", "go", "cpp", "php"])
def test_no_doc_becomes_html_an_image_or_a_link_off_the_web(dialect):
    parser, chance = MarkdownIt("commonmark").enable("table"), random.Random(dialect)
    parser.validateLink = lambda url: True
    for _ in range(1500):
        doc = "".join(chance.choices(PIECES, k=chance.randint(1, 25)))
        for written in (to_markdown(doc, dialect), parameter_doc(doc, dialect, "a")):
            for block in parser.parse(written):
                for token in (block, *(block.children or ())):
                    assert token.type not in ("html_block", "html_inline", "image"), doc
                    if token.type == "link_open":
                        assert token.attrs["href"].startswith(("http://", "https://")), doc


@pytest.mark.parametrize("piece", ["- ", "> ", "[", "<b>", "{@link ", "@param a ", ".. note:: "])
def test_deep_nesting_is_no_error(piece):
    for dialect in ("python", "typescript"):
        assert "end" in to_markdown(piece * 1000 + "end", dialect)
