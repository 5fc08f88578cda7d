"""`lodemap notes`: look after notes by hand."""

import contextlib
import sys
from collections.abc import Callable
from typing import Any, get_args

import click
import msgspec

from lodemap import options, terminal
from lodemap_memory.kinds import GivenKind
from lodemap_memory.model import Scope
from lodemap_memory.verdicts import Rating, Verdict
from lodemap_server.api.feedback import FEEDBACK, FeedbackRequest
from lodemap_server.api.notes import CHANGE, ERASE, ChangeRequest, IdsRequest
from lodemap_server.api.operation import A, Answer, Operation, Q
from lodemap_server.api.recall import RECALL, RecallRequest, State
from lodemap_server.api.shown_notes import rendered
from lodemap_server.api.style import Style
from lodemap_server.client.client import Client

_ALL = 10**6


@click.group(epilog=options.examples("notes list --state stale", "notes edit n4k2x9a --pin"))
def notes() -> None:
    """List, edit, erase, share, import, export and back up notes."""


def subcommand(name: str, *examples: str) -> Callable[[Callable[..., None]], click.Command]:
    return notes.command(
        name,
        params=[options.root_option(), options.json_option()],
        epilog=options.examples(*[f"notes {name} {example}" for example in examples]),
    )


def ask(root: str | None, operation: Operation[Q, A], request: Q) -> A:
    with contextlib.closing(Client(options.chosen_root(root))) as client:
        client.caller = "terminal"
        return client.call(operation, request)


def say(answer: object, as_json: bool, *lines: str) -> None:
    print(msgspec.json.encode(answer).decode() if as_json else "\n".join(lines))
    for warning in answer.warnings if isinstance(answer, Answer) and not as_json else ():
        print(f"warning: {warning}", file=sys.stderr)


def _recall(root: str | None, as_json: bool, **given: Any) -> None:
    answer = ask(root, RECALL, RecallRequest(max_chars=_ALL * 1000, **given))
    say(answer, as_json, *RECALL.render(answer, Style(terminal.wants_colour())))


@subcommand("list", "", "--state stale")
@click.option("--kind", type=click.Choice(get_args(GivenKind)), help="Only of this kind.")
@click.option("--tag", default="", help="Only with this tag.")
@click.option("--scope", type=click.Choice(get_args(Scope)), help="Only in this scope.")
@click.option("--state", type=click.Choice(get_args(State)), help="Default: those in use.")
@click.option("--limit", type=click.IntRange(1), default=_ALL, help="Only the newest so many.")
def list_(root: str | None, as_json: bool, **filters: Any) -> None:
    """List notes, newest first."""
    _recall(root, as_json, **filters)


@subcommand("show", "n4k2x9a")
@click.argument("ids", nargs=-1, required=True)
def show(root: str | None, as_json: bool, ids: tuple[str, ...]) -> None:
    """Show notes in full, with their anchors, origin and evidence."""
    _recall(root, as_json, ids=list(ids))


@subcommand("edit", "n4k2x9a", "n4k2x9a --kind rule --pin", "n4k2x9a --add-anchor Cart.total")
@click.argument("id")
@click.option("--text", help="The new text. With no option at all, your editor opens.")
@click.option("--title", help="The new title.")
@click.option("--kind", type=click.Choice(get_args(GivenKind)), help="The new kind.")
@click.option("--tags", multiple=True, help="Replace the tags; '' removes them.")
@click.option("--anchors", multiple=True, help="Replace the anchors; '' removes those given.")
@click.option("--steps", multiple=True, help="Replace a procedure's steps; give it once for each.")
@click.option("--caveats", multiple=True, help="Replace a procedure's caveats; '' removes them.")
@click.option("--add-anchor", "add_anchors", multiple=True, help="Tie it to this target too.")
@click.option("--remove-anchor", "remove_anchors", multiple=True, help="Take this anchor off.")
@click.option("--confidence", type=float, help="From 0 to 1.")
@click.option("--pin/--unpin", "pinned", default=None, help="Show it in every brief, or stop.")
def edit(root: str | None, as_json: bool, id: str, **given: Any) -> None:
    """Change a note. A new text vouches for it against today's code."""
    changes: dict[str, Any] = {
        name: list(filter(None, value)) if isinstance(value, tuple) else value
        for name, value in given.items()
        if value not in (None, ())
    }
    form = None
    if not changes:
        from lodemap import note_form

        (note,) = ask(root, RECALL, RecallRequest(ids=[id], max_chars=_ALL)).notes
        if (form := click.edit(note_form.form_of(note), extension=".md")) is None:
            raise click.ClickException("the editor saved nothing, so the note is unchanged")
    try:
        changes = changes if form is None else note_form.changes_in(form, note)
        answer = ask(root, CHANGE, ChangeRequest(id=id, **changes))
    except Exception:
        if form is not None:
            print(f"Your text was:\n{form}", file=sys.stderr)
        raise
    say(answer, as_json, *rendered(answer.notes[0], Style(terminal.wants_colour())))


def _judge(root: str | None, as_json: bool, ids: tuple[str, ...], verdict: Verdict) -> None:
    answer = ask(root, FEEDBACK, FeedbackRequest(items=[Rating(key, verdict) for key in ids]))
    say(answer, as_json, *FEEDBACK.render(answer, Style(terminal.wants_colour())))
    sys.exit(bool(answer.rejected))


@subcommand("confirm", "n4k2x9a")
@click.argument("ids", nargs=-1, required=True)
def confirm(root: str | None, as_json: bool, ids: tuple[str, ...]) -> None:
    """Say that stale or forgotten notes hold for today's code."""
    _judge(root, as_json, ids, "confirm")


@subcommand("forget", "n4k2x9a")
@click.argument("ids", nargs=-1, required=True)
def forget(root: str | None, as_json: bool, ids: tuple[str, ...]) -> None:
    """Archive notes; `unforget` brings one back."""
    _judge(root, as_json, ids, "forget")


@subcommand("unforget", "n4k2x9a")
@click.argument("ids", nargs=-1, required=True)
def unforget(root: str | None, as_json: bool, ids: tuple[str, ...]) -> None:
    """Bring forgotten notes back as they were, stale or not."""
    _judge(root, as_json, ids, "restore")


@subcommand("erase", "n4k2x9a")
@click.argument("ids", nargs=-1, required=True)
def erase(root: str | None, as_json: bool, ids: tuple[str, ...]) -> None:
    """Erase notes for good, from lodemap's backups too."""
    answer = ask(root, ERASE, IdsRequest(ids=list(dict.fromkeys(ids))))
    say(answer, as_json, f"erased {', '.join(answer.ids)}")
