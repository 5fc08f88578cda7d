"""Find the folder in which Claude Code keeps its own memory of a project."""

import json
import os
import re
import sys
import unicodedata
from pathlib import Path

_POLICIES = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}
_LONGEST_NAME = 200
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def folder_by_policy() -> Path | None:
    return _named_in(Path(_POLICIES.get(sys.platform, "/etc/claude-code"), "managed-settings.json"))


def folder_by_project(root: str) -> Path | None:
    """A repository may bring these settings with it, and they can name any folder of the user's."""
    settings = Path(root, ".claude")
    return _named_in(settings / "settings.local.json") or _named_in(settings / "settings.json")


def folder_by_user(checkout: str) -> Path:
    """`checkout` is the repository's main one or, without git, the project's folder."""
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    config = Path(os.path.expanduser(moved or "~/.claude"))
    name = (moved and os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")) or project_name(checkout)
    return _named_in(config / "settings.json") or config / "projects" / name / "memory"


def project_name(path: str) -> str:
    """It is made in JavaScript, so it counts UTF-16 units: an emoji gives two dashes."""
    data = unicodedata.normalize("NFC", path).encode("utf-16-le", "surrogatepass")
    units = [int.from_bytes(data[n : n + 2], "little") for n in range(0, len(data), 2)]
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST_NAME:
        return name
    number = 0
    for unit in units:
        number = (31 * number + unit) % 2**32
    number, suffix = min(number, 2**32 - number), ""
    while number:
        number, digit = divmod(number, len(_DIGITS))
        suffix = _DIGITS[digit] + suffix
    return f"{name[:_LONGEST_NAME]}-{suffix or 0}"


def _named_in(settings: Path) -> Path | None:
    """Claude Code too passes over settings that it cannot read, and a relative path."""
    try:
        found = json.loads(settings.read_bytes()) if settings.is_file() else None
    except (OSError, ValueError, RecursionError):
        return None
    given = found.get("autoMemoryDirectory") if isinstance(found, dict) else None
    folder = os.path.expanduser(given) if isinstance(given, str) else ""
    return Path(folder) if os.path.isabs(folder) else None
