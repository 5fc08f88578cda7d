"""The files and folders that an edit may make, change, delete or move."""

import os
import posixpath
from collections.abc import Iterable

from lodemap_base.errors import Refusal, quoted
from lodemap_base.filesystem import is_link, is_reserved, real_path
from lodemap_base.wording import some
from lodemap_index.db.query import Query
from lodemap_index.files import secrets
from lodemap_index.files.ignore_rules import holds_dependencies
from lodemap_index.files.reading import read_bytes
from lodemap_index.files.roots import is_inside
from lodemap_index.files.text.decoding import NotText, decode
from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.exprs import NONE
from lodemap_index.model.locations import printable
from lodemap_index.navigation import paths
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.rename import Renaming

LARGEST_FILE = 20_000_000
_MOST_FILES = 2000
_LONGEST_PATH, _LONGEST_NAME = 1024, 255
_CARRIED = ("binary", "undecodable", "minified", "oversized")
"""The causes for which a file is not indexed, and yet is part of the project."""
_MOST_NAMED = 5


def writable(query: Query, given: str, typed: str = "") -> str:
    """A path from the root, which need not exist. No link is on the way, and no library."""
    root, shown = query.snapshot.root, quoted(typed or given)
    spelled = given if typed else given.replace("\\", "/")
    if "\0" in given or not given.strip() or len(given) > _LONGEST_PATH:
        raise Refusal(f"{shown} is no path; give one of up to {_LONGEST_PATH} characters")
    base = query.here if spelled.split("/")[0] in (".", "..") else root
    full = os.path.normpath(os.path.join(base, spelled))
    if not is_inside(root, full):
        full = _through_link_to_root(root, full)
    if not is_inside(root, full) or full == root:
        raise Refusal(f"{shown} is not a path inside the root {root}; give one that is")
    names = full[len(root) + 1 :].split(os.sep)
    for depth, name in enumerate(names, 1):
        _check_step(query, shown, "/".join(names[:depth]), name, is_last=depth == len(names))
    return "/".join(names)


def _through_link_to_root(root: str, full: str) -> str:
    """The root itself may be reached by a link, as `/tmp` is on macOS."""
    above = full
    while above != (above := os.path.dirname(above)):
        if real_path(above) == root:
            return os.path.join(root, os.path.relpath(full, above))
    return full


def _check_step(query: Query, shown: str, path: str, name: str, is_last: bool) -> None:
    root, step = query.snapshot.root, printable(path)
    full = os.path.join(root, path)
    if len(name.encode(errors="replace")) > _LONGEST_NAME:
        raise Refusal(f"{shown} has a name of over {_LONGEST_NAME} bytes; give a shorter one")
    # Windows and macOS take several spellings for one name.
    if name.lower().rstrip(". ") in (".git", "git~1"):
        raise Refusal(f"{shown} is git's own, and is never written")
    if is_reserved(name):
        raise Refusal(f"{shown} has a name that Windows does not allow; give another")
    if is_link(full):
        raise Refusal(f"{shown} leads through the link {step}; give the real path")
    if is_last and not os.path.isdir(full):
        return
    if os.path.lexists(full) and not os.path.isdir(full):
        raise Refusal(f"{shown} cannot be made, as {step} is a file")
    if os.path.lexists(os.path.join(full, ".git")) and not paths.is_folder(query.snapshot, path):
        raise Refusal(f"{shown} is in {step}, a repository of its own; give that as the root")
    if holds_dependencies(root, f"{path}/") and not paths.is_folder(query.snapshot, path):
        raise Refusal(f"{shown} is in {step}, which holds libraries, and those are read-only")


def vacant(query: Query, given: str) -> str:
    """The path of a file that is yet to be made."""
    path = writable(query, given)
    if _is_taken(query, path):
        raise Refusal(
            f"{quoted(given)} exists already, and nothing is made or moved over it; to replace"
            " all of a file's text, delete and create it in one call. If it is to move away, send"
            " that first"
        )
    if not query.snapshot.settings.index_secrets and _is_secret(query, path):
        raise Refusal(f"{quoted(given)} would be a secret, which lodemap neither reads nor writes")
    if given.endswith(("/", "\\")) or not path.isprintable() or path != path.strip():
        raise Refusal(f"{quoted(given)} is no name for a new file; give a plain one")
    return path


def _is_taken(query: Query, path: str) -> bool:
    return path in query.snapshot.entries or os.path.lexists(f"{query.snapshot.root}/{path}")


def whole(query: Query, target: str) -> str:
    """The file or folder that a target names, if it names one. It need not be indexed."""
    snapshot = query.snapshot
    indexed = paths.existing(query, target)
    present = _on_disk(query, target)
    # A bare word is a symbol's name, even where a build has left a folder so named.
    if present is None or (indexed is None and not any(mark in target for mark in "./\\")):
        return indexed or ""
    path = writable(query, present, target)
    if indexed is not None:
        return indexed
    if not snapshot.settings.index_secrets and _is_secret(query, path):
        raise Refusal(f"{quoted(target)} is a secret, which lodemap neither reads nor writes")
    return path


def _on_disk(query: Query, target: str) -> str | None:
    """As it is spelled, from the root or from the user's folder, with no link followed."""
    bases = [query.snapshot.root, query.here]
    bases = bases[::-1] if target.split("/")[0] in (".", "..") else bases
    spellings = [os.path.join(b, t) for t in (target, target.replace("\\", "/")) for b in bases]
    return next(filter(os.path.lexists, spellings), None)


def _is_secret(query: Query, path: str) -> bool:
    skip = query.snapshot.skipped.get(path)
    is_known = skip is not None and skip.cause == "secret"
    return is_known or secrets.has_secret_name(query.snapshot.root, path)


def check_is_file(query: Query, target: str, path: str) -> None:
    if path not in query.snapshot.entries and not os.path.isfile(f"{query.snapshot.root}/{path}"):
        raise Refusal(f"{quoted(target)} is a folder, or no regular file; name each file in it")


def with_unindexed(overlay: Overlay, targets: Iterable[str]) -> Overlay:
    """An overlay that also has the text files among some targets that the index leaves out."""
    query, texts = overlay.query, {}
    for target in targets:
        if (path := whole(query, target)) and path not in query.snapshot.entries:
            check_is_file(query, target, path)
            texts[path] = _text_of(query, target, path)
    return overlay.over(overlay.supposing(texts)) if texts else overlay


def _text_of(query: Query, target: str, path: str) -> bytes:
    try:
        data = read_bytes(f"{query.snapshot.root}/{path}", LARGEST_FILE)[1]
        text = None if data is None else decode(data)
    except (OSError, NotText) as error:
        raise Refusal(f"{quoted(target)} cannot be read as text: {error}") from None
    if text is None:
        raise Refusal(f"{quoted(target)} is over {LARGEST_FILE} bytes, the most that is edited")
    if not query.snapshot.settings.index_secrets and secrets.holds_private_key(path, text):
        raise Refusal(f"{quoted(target)} is a secret, which lodemap neither reads nor writes")
    return text


def moves_of(query: Query, path: str, given: str) -> tuple[str, dict[str, str], list[str]]:
    """The new path of a file or a folder, that of each file, and a remark on what stays."""
    snapshot, root = query.snapshot, query.snapshot.root
    is_folder = os.path.isdir(f"{root}/{path}")
    is_root = paths.existing(query, given) == ""
    if is_root or given.endswith(("/", "\\")) or (not is_folder and _is_folder(query, given)):
        given = posixpath.join("" if is_root else given, posixpath.basename(path))
    if writable(query, given) == path:
        raise Refusal(f"{quoted(path)} is there already")
    if is_folder and _is_folder(query, given):
        raise Refusal(
            f"the folder {quoted(given)} exists already; to move {printable(path)} into it,"
            " end the path with a slash"
        )
    destination = vacant(query, given)
    if not is_folder:
        check_is_file(query, path, path)
        return destination, {path: destination}, []
    if destination.startswith(f"{path}/"):
        raise Refusal(f"{quoted(path)} cannot be moved into itself; move the files in it")
    skipped = {p: skip for p, skip in snapshot.skipped.items() if p.startswith(f"{path}/")}
    inside = [p for p in snapshot.ordered if p.startswith(f"{path}/")]
    inside += [p for p, skip in skipped.items() if skip.cause in _CARRIED]
    if not inside:
        raise paths.missing(query, path)
    if len(inside) > _MOST_FILES:
        raise Refusal(f"{quoted(path)} has over {_MOST_FILES} files; move it a folder at a time")
    left = [
        f"{printable(p)} ({skip.cause})"
        for p, skip in sorted(skipped.items())
        if skip.cause not in _CARRIED and "/__pycache__/" not in p
    ]
    remarks = [f"left in place: {some(left, _MOST_NAMED)}"] if left else []
    return destination, {p: destination + p.removeprefix(path) for p in inside}, remarks


def _is_folder(query: Query, given: str) -> bool:
    return os.path.isdir(f"{query.snapshot.root}/{writable(query, given)}")


def symbol_destination(query: Query, source: str, given: str) -> str:
    """A file that is indexed, or is yet to be made."""
    path = writable(query, given)
    if path == source:
        raise Refusal(f"the symbol is in {quoted(path)} already")
    if given.endswith(("/", "\\")) or _is_folder(query, given):
        raise Refusal(f"{quoted(given)} is a folder; name a file in it, which may be a new one")
    if path in query.snapshot.entries:
        return path
    if _is_taken(query, path):
        raise paths.missing(query, given)
    return vacant(query, given)


def renamed_with(query: Query, renaming: Renaming) -> dict[str, str]:
    """The files that bear the name of a type which is renamed, and their new paths."""
    subject, moves = renaming.subject, {}
    for decl in subject.decls if subject.rules.names_its_file else ():
        path, number = decl.unit.path, decl.binding.symbol
        folder, name = posixpath.split(path)
        stem, _, ending = name.partition(".")
        if decl.binding.kind not in CLASS_KINDS or stem != subject.name or number == NONE:
            continue
        outline = query.outline(path)
        holder = outline.parent(outline.symbols[number])
        if holder is not None and holder.kind != "namespace":
            continue
        new = posixpath.join(folder, f"{renaming.new}.{ending}")
        # `Page.xaml.cs` is found by the name of `Page.xaml`.
        if subject.rules.renames_its_file and "." not in ending:
            moves[path] = new
        else:
            renaming.remarks.append(f"{path} keeps its name; move it to match {renaming.new}")
    for old, new in moves.items():
        if _is_taken(query, new):
            raise Refusal(
                f"{quoted(old)} has to be renamed with its type, and {quoted(new)} exists"
            )
    return moves
