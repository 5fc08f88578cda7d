"""What is shown of the name under the pointer: its notes, then what it is, then its docs."""

import re
from collections.abc import Callable
from itertools import accumulate

from lsprotocol import types
from pygls.lsp._capabilities import get_capability

from lodemap_base.wording import counted
from lodemap_lsp import convert, doc_markdown
from lodemap_lsp.doc_markdown import writing
from lodemap_lsp.doc_markdown.styles import highlighted_as
from lodemap_lsp.editor import Editor
from lodemap_server.api.editor import HOVER, At, Hover
from lodemap_server.api.reasons import by_reason

_LINE = 60
"""Roughly the characters that fit on a line of a hover."""


class _PlainText:
    kind = types.MarkupKind.PlainText
    divider = "\n\n"

    def text(self, words: str) -> str:
        return words

    def name(self, name: str) -> str:
        return name

    def note(self, heading: str, text: str) -> str:
        return f"{heading}: {text}"

    def code(self, source: str, dialect: str) -> str:
        return source

    def doc(self, doc: str, dialect: str) -> str:
        return doc_markdown.to_plain_text(doc, dialect)

    def parameter_doc(self, doc: str, dialect: str, name: str) -> str:
        return doc_markdown.without_marks(doc_markdown.parameter_doc(doc, dialect, name))


class _Markdown(_PlainText):
    kind = types.MarkupKind.Markdown
    divider = "\n\n---\n\n"

    def text(self, words: str) -> str:
        return writing.paragraph(writing.text(words))

    def name(self, name: str) -> str:
        return writing.code(name)

    def note(self, heading: str, text: str) -> str:
        return writing.paragraph(f"**{writing.escaped(heading)}**: {writing.text(text)}")

    def code(self, source: str, dialect: str) -> str:
        return writing.fenced(source, highlighted_as(dialect))

    def doc(self, doc: str, dialect: str) -> str:
        return doc_markdown.to_markdown(doc, dialect)

    def parameter_doc(self, doc: str, dialect: str, name: str) -> str:
        return doc_markdown.parameter_doc(doc, dialect, name)


async def hover(ls: Editor, params: types.HoverParams) -> types.Hover | None:
    if (document := ls.folders.readable(params.text_document.uri)) is None:
        return None
    target = convert.target(document, params.position)
    if (answer := await ls.ask(document.folder, HOVER, At(target=target))) is None:
        return None
    formats = get_capability(ls.client_capabilities, "text_document.hover.content_format") or ()
    form = _Markdown() if types.MarkupKind.Markdown in formats else _PlainText()
    sections = [_notes(answer, form)]
    if not ls.is_off("hover", params.text_document.uri):
        sections += [_identity(answer, form), _docs(answer, form)]
    texts = ["\n\n".join(filter(None, parts)) for parts in sections]
    if not (value := form.divider.join(filter(None, texts))):
        return None
    return types.Hover(
        contents=types.MarkupContent(kind=form.kind, value=value),
        range=convert.span(answer.span) if answer.span else None,
    )


def _notes(answer: Hover, form: _PlainText) -> list[str]:
    notes = [
        form.note(convert.note_heading(note), ": ".join(filter(None, [note.title, note.text])))
        for note in answer.notes
    ]
    return [*notes, counted(answer.more_notes, "more note")] if answer.more_notes else notes


def _identity(answer: Hover, form: _PlainText) -> list[str]:
    """The signature, and one line of where it is from and how sure its uses are."""
    signature, facts = _signature(answer), []
    if left_out := len(answer.signatures) - len(_overloads(answer)):
        facts.append(counted(left_out, "more overload"))
    if answer.container and answer.declarations:
        facts.append(f"{answer.declarations[0].kind.title()} of {form.name(answer.container)}")
    if answer.library:
        facts.append(form.text(answer.library.title))
    elif answer.missing:
        facts.append(form.text(f"{answer.missing} is not installed"))
    if answer.possible_uses:
        count = counted(answer.possible_uses, "possible use")
        reasons = by_reason(answer.possible_reasons)
        facts.append(f"{'At least ' if answer.not_searched else ''}{count} ({reasons})")
    parts = [signature and form.code(signature, answer.dialect), " · ".join(facts)]
    if answer.guesses:
        listed = "\n".join(f"{d.name}  {d.path}:{d.line}" for d in answer.guesses)
        parts.append(f"Not resolved; {answer.guesses_total} possible, by name alone:")
        parts.append(form.code(listed, "text"))
    return parts


def _signature(answer: Hover) -> str:
    written = dict.fromkeys(d.signature or f"{d.kind} {d.name}" for d in answer.declarations)
    if not answer.typed:
        return "\n".join(_overloads(answer) or written)
    # What a constant or a class's own field is set to says as much as its type.
    if len(written) == 1 and answer.declarations[0].kind in ("constant", "field"):
        value = re.fullmatch(r"(?!self\.|this\.)[^=]*( = .*?);?", next(iter(written)))
        return answer.typed + (value[1] if value else "")
    return answer.typed


def _overloads(answer: Hover) -> list[str]:
    """As many as leave the docs in sight."""
    lengths = accumulate(max(_LINE, len(each)) for each in answer.signatures)
    return answer.signatures[: max(1, sum(total <= 5 * _LINE for total in lengths))]


def _docs(answer: Hover, form: _PlainText) -> list[str]:
    if answer.parameter:
        return [form.parameter_doc(answer.doc, answer.doc_dialect, answer.parameter)]
    doc = form.doc(answer.doc, answer.doc_dialect)
    return [f"From {form.name(answer.doc_from)}:", doc] if doc and answer.doc_from else [doc]


HANDLERS: dict[str, Callable[..., object]] = {types.TEXT_DOCUMENT_HOVER: hover}
