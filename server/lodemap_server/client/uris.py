"""File URIs, in the spellings that editors and hosts use."""

import re
import sys
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import unquote

_WINDOWS = sys.platform == "win32"
_FILE = re.compile(r"file:(?://([^/]*))?(.*)", re.IGNORECASE | re.DOTALL)
_DRIVE = re.compile(r"/?([a-zA-Z]):(?:[/\\]|$)")


def to_path(uri: str, windows: bool = _WINDOWS) -> str | None:
    """None for what is no file, such as `untitled:1`."""
    found = _FILE.fullmatch(uri)
    if found is None:
        return None
    host, path = unquote(found[1] or ""), unquote(found[2])
    if _DRIVE.match(host):
        host, path = "", host + path
    host = "" if host.lower() == "localhost" else host
    if "\0" in path or not path:
        return None
    if not windows:
        return path if not host and path.startswith("/") else None
    if drive := _DRIVE.match(path):
        return str(PureWindowsPath(f"{drive[1].upper()}:/{path[drive.end() :]}"))
    return str(PureWindowsPath(f"//{host}{path}")) if host else None


def from_path(path: str, windows: bool = _WINDOWS) -> str:
    return (PureWindowsPath if windows else PurePosixPath)(path).as_uri()
