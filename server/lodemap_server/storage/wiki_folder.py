"""The wiki's folder. Only pages that carry our mark are ever replaced or removed."""

import os
from collections.abc import Mapping
from pathlib import Path

from lodemap_base.errors import Refusal
from lodemap_base.filesystem import real_path
from lodemap_index.api.roots import is_inside
from lodemap_index.api.text import NotText, decode
from lodemap_index.api.types import WIKI_MARK

NOTES_HEADING = "\n## Notes\n"


def inside(root: str, folder: str) -> str:
    place = real_path(os.path.join(root, folder))
    if not is_inside(root, place) or ".git" in Path(os.path.relpath(place, root)).parts:
        raise Refusal(f"the wiki's folder {folder} leads out of the project; name one with `--out`")
    return place


def way(start: str, end: str) -> str:
    try:
        return os.path.relpath(end, start).replace(os.sep, "/")
    except ValueError:  # They are on two drives.
        return end.replace(os.sep, "/")


def differences(folder: str, pages: Mapping[str, str], with_notes: bool) -> dict[str, str]:
    """Each page that is `missing`, `stale` or `obsolete`."""

    def compared(text: str) -> str:
        return text if with_notes else text.partition(NOTES_HEADING)[0]

    found = {}
    for name in sorted({*pages, *(path.name for path in Path(folder).glob("*.md"))}):
        path = Path(folder, name)
        if not os.path.lexists(path):
            found[name] = "missing"
        elif (text := _ours(path)) is None:
            if name in pages:
                raise Refusal(f"{path} is not the wiki's, and is left alone; choose another folder")
        elif name not in pages:
            found[name] = "obsolete"
        elif compared(text) != compared(pages[name]):
            found[name] = "stale"
    return found


def mend(folder: str, pages: Mapping[str, str], wrong: Mapping[str, str]) -> None:
    """Raises OSError."""
    os.makedirs(folder, exist_ok=True)
    for name in wrong:
        path, scratch = Path(folder, name), Path(folder, f".{name}.{os.getpid()}")
        if name not in pages:
            path.unlink()
            continue
        try:
            with scratch.open("xb") as file:
                file.write(pages[name].encode())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


def _ours(path: Path) -> str | None:
    try:
        text = (
            decode(path.read_bytes()).decode() if path.is_file() and not path.is_symlink() else ""
        )
    except NotText:
        return None
    return text if text.startswith(WIKI_MARK) else None
