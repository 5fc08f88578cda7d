"""The commands of `lodemap notes` that read and write files."""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from lodemap import options
from lodemap.notes import ask, notes, say, subcommand
from lodemap_base.errors import Refusal
from lodemap_base.filesystem import real_path
from lodemap_base.wording import counted
from lodemap_index.api.roots import is_inside
from lodemap_index.api.text import NotText, decode
from lodemap_memory.errors import Rejected
from lodemap_memory.verdicts import Rating
from lodemap_server.api.feedback import FEEDBACK, FeedbackRequest
from lodemap_server.api.notes import (
    EXPORT,
    IMPORT,
    LARGEST_DOCUMENT,
    TEAM_FOLDER,
    Document,
    ExportRequest,
    Imported,
    ImportRequest,
)
from lodemap_server.api.recall import RECALL, RecallRequest
from lodemap_server.api.remember import SaveOutcome
from lodemap_server.client.home import home, is_trusted, refusing, store_in

__all__ = ["notes"]

_OTHER_TOOLS = (".slimdex/memory.json", ".memory/reporecall-memories")
_INDEX = "MEMORY.md"
_FILES_AT_ONCE, _CHARACTERS_AT_ONCE = 200, 2_000_000
_PATH = click.Path(path_type=Path)


@subcommand("import", "", ".slimdex/memory.json", "~/notes/")
@click.argument("paths", nargs=-1, type=_PATH)
def import_(root: str | None, as_json: bool, paths: tuple[Path, ...]) -> None:
    """Import lodemap's export, Slimdex's memory.json, or Markdown files and folders of them.

    With no path, it looks for Claude Code's memory of this project, and for Slimdex's and
    Reporecall's notes in the root.
    """
    found = list(paths) or _other_tools(options.chosen_root(root))
    total, documents = Imported(origins=[], items=[]), []
    for path in [file for each in found for file in _files(each)]:
        name = str(path).encode(errors="replace").decode()
        try:
            if not path.is_file() or path.stat().st_size > LARGEST_DOCUMENT:
                raise NotText("it is no file of under 250 MB" if path.exists() else "no such file")
            document = Document(name, decode(path.read_bytes()).decode())
            documents += _stated_in(document, path) if path.name == _INDEX else [document]
        except (OSError, NotText, Rejected) as problem:
            total.origins.append(name)
            total.items.append(SaveOutcome(None, error=str(problem)))
    for batch in _batches(documents):
        part = ask(root, IMPORT, ImportRequest(documents=batch))
        total.origins += part.origins
        total.items += part.items
        total.warnings += part.warnings
    failures = [
        f"not imported: {origin}: {item.error}"
        for origin, item in zip(total.origins, total.items, strict=True)
        if item.error
    ]
    known = sum(item.repeat for item in total.items)
    new = counted(len(total.items) - known - len(failures), "note")
    summary = f"imported {new}" + (f"; {known} already known" if known else "")
    sources = [] if paths else [f"from {click.format_filename(path)}" for path in found]
    say(total, as_json, summary, *sources, *failures)
    sys.exit(bool(failures))


def _other_tools(root: str) -> list[Path]:
    claude = _claude_codes_folder(root)
    usual = [claude, *(Path(root, name) for name in _OTHER_TOOLS)]
    if not (found := [path for path in usual if os.path.exists(path)]):
        raise Refusal(
            f"Claude Code has no {claude}, and the root has no {' or '.join(_OTHER_TOOLS)};"
            " name what to import"
        )
    return found


def _claude_codes_folder(root: str) -> Path:
    """A repository's worktrees and subfolders share the one of its main checkout."""
    from lodemap_index.api import git
    from lodemap_memory.exchange import claude_code

    checkout = git.top_folder(root) or root
    if git.is_linked_worktree(checkout) and (shared := git.common_folder(checkout)):
        checkout = os.path.dirname(shared) if os.path.basename(shared) == ".git" else shared
    if folder := claude_code.folder_by_policy():
        return folder
    if folder := claude_code.folder_by_project(root) or claude_code.folder_by_project(checkout):
        if is_trusted(root):
            return folder
        print(
            f"warning: the project's settings put Claude Code's memory in {str(folder)!r};"
            " to import that, name it or run `lodemap trust`",
            file=sys.stderr,
        )
    return claude_code.folder_by_user(checkout)


def _stated_in(index: Document, path: Path) -> list[Document]:
    """A document for each note that is written in the index itself."""
    from lodemap_memory.exchange import markdown, memory_index

    beside = {file.relative_to(path.parent).as_posix() for file in _files(path.parent)}
    return [
        Document(
            f"{index.name}:{entry.line}",
            markdown.compose({"title": entry.heading, "kind": entry.kind}, entry.text),
        )
        for entry in memory_index.entries(index.text, beside - {_INDEX})
    ]


def _batches(documents: list[Document]) -> Iterator[list[Document]]:
    """A large document goes alone and whole, since an export's notes refer to each other."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        size += len(document.text)
        if batch and (len(batch) == _FILES_AT_ONCE or size > _CHARACTERS_AT_ONCE):
            yield batch
            batch, size = [], len(document.text)
        batch.append(document)
    if batch:
        yield batch


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for file in sorted(path.rglob("*")):
        is_note = file.suffix.lower() in (".md", ".markdown")
        if (is_note or file.name == "memory.json") and not file.is_symlink():
            yield file


@subcommand("export", "notes.json", "--markdown notes/")
@click.argument("path", required=False, type=_PATH)
@click.option("--markdown", is_flag=True, help="Write a folder with a file for each note.")
def export(root: str | None, as_json: bool, path: Path | None, markdown: bool) -> None:
    """Export this project's notes and the global ones, as JSON to a file or to the output."""
    if markdown and path is None:
        raise Refusal("`--markdown` writes a file for each note; name a folder")
    answer = ask(root, EXPORT, ExportRequest(form="markdown" if markdown else "json"))
    if path is None:
        print(answer.documents[0].text, end="")
        return
    _write({path / each.name if markdown else path: each.text for each in answer.documents})
    done = {"path": str(path), "count": answer.count}
    say(done, as_json, f"exported {counted(answer.count, 'note')} to {path}")


@subcommand("share", "n4k2x9a")
@click.argument("ids", nargs=-1, required=True)
def share(root: str | None, as_json: bool, ids: tuple[str, ...]) -> None:
    """Make notes the team's: each becomes a file in .lodemap/notes/, for you to commit."""

    top = options.chosen_root(root)
    if not is_inside(top, real_path(folder := Path(top, TEAM_FOLDER))):
        raise Refusal(f"{TEAM_FOLDER} is a link to outside the root; make it a folder")
    answer = ask(root, EXPORT, ExportRequest(form="team", ids=list(ids)))
    _write({folder / each.name: each.text for each in answer.documents})
    paths = [TEAM_FOLDER + each.name for each in answer.documents]
    lines = [f"wrote {path}; commit it" for path in paths]
    for warning in answer.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    if _are_indexed(root, paths):
        ask(root, FEEDBACK, FeedbackRequest(items=[Rating(key, "forget") for key in ids]))
        if not is_trusted(top):
            lines.append("run `lodemap trust` to have team notes in briefs")
    else:
        lines.append(
            f"{TEAM_FOLDER} is ignored, so your own copy stays in use; `status --path` says why"
        )
    say({"paths": paths}, as_json, *lines)


def _are_indexed(root: str | None, paths: list[str]) -> bool:

    team = ask(root, RECALL, RecallRequest(scope="team", state="all", limit=10**6))
    return set(paths) <= {note.source for note in team.notes}


def _write(files: dict[Path, str]) -> None:
    """Nothing is overwritten, but a file may already be as it should."""
    try:
        for path, text in files.items():
            if os.path.lexists(path) and path.read_bytes() != text.encode():
                raise Refusal(f"{path} exists, and is left alone; remove it, or name another")
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
    except OSError as error:
        raise Refusal(f"{error.filename} cannot be written: {error.strerror}") from None


@subcommand("backup", "", "~/memory.sqlite")
@click.argument("path", required=False, type=_PATH)
def backup(root: str | None, as_json: bool, path: Path | None) -> None:
    """Copy the whole store, with every project's notes."""
    from lodemap_memory.storage import backups

    with refusing():
        path = backups.back_up(store_in(home()), path and path.absolute())
    say({"path": str(path)}, as_json, f"backed up to {path}")


@subcommand("restore", "", "~/memory.sqlite")
@click.argument("path", required=False, type=_PATH)
def restore(root: str | None, as_json: bool, path: Path | None) -> None:
    """Put a backup, by default the newest, in place of the whole store, which is kept."""
    from lodemap_memory.storage import backups

    with refusing():
        path, kept = backups.restore(store_in(home()), path)
    lines = [f"restored {path}", *([f"the store that it replaced is {kept}"] if kept else [])]
    say({"path": str(path), "replaced": kept and str(kept)}, as_json, *lines)


@subcommand("compact", "")
def compact(root: str | None, as_json: bool) -> None:
    """Consolidate now, and give unused space back. No note is deleted."""
    from lodemap_memory.consolidation import consolidate
    from lodemap_memory.storage import backups

    with refusing():
        done = consolidate(store := store_in(home()), time.time())
        before, after = backups.compact(store)
    say(
        msgspec.structs.asdict(done) | {"bytes_before": before, "bytes": after},
        as_json,
        f"{done.expired} expired, {done.merged} merged, {done.closed_tasks} idle tasks closed;"
        f" {before / 1e6:.1f} MB is now {after / 1e6:.1f} MB",
    )
