"""Find the standard library's source, rust-src, as rustup and rustc would, without running them."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from lodemap_index.languages.installed import Disk, is_within
from lodemap_index.lowering.manifests import parse_toml, table

_IN_SYSROOT = "lib/rustlib/src/rust/library"
_RELEASE = re.compile(r'\[pkg\.rustc\]\s+version = "(\d[\w.-]*)|"rustc (\d[\w.-]*)')
_VERSION_IN_NAME = re.compile(r"\b1\.\d+\.\d+")


class StandardSource(NamedTuple):
    folder: str
    version: str


def standard_source(disk: Disk) -> StandardSource | None:
    for place in _places(disk):
        for folder in f"{place}/{_IN_SYSROOT}", f"{place}/library", place:
            if disk.is_file(f"{folder}/core/src/lib.rs"):
                return _described(disk, folder)
    return None


def _described(disk: Disk, folder: str) -> StandardSource:
    real, sysroot = disk.real(folder), folder.removesuffix(f"/{_IN_SYSROOT}")
    records = "lib/rustlib/multirust-channel-manifest.toml", "share/man/man1/rustc.1"
    stated = [v for record in records for v in disk.summary(f"{sysroot}/{record}", _releases)]
    if stated and not is_within(disk.root, real):
        # An update rewrites those records, so the thousand files need no looking at.
        disk.never_changes(f"{real}/core")
        disk.never_changes(f"{real}/alloc")
        disk.never_changes(f"{real}/std")
    return StandardSource(real, next(iter(stated + _VERSION_IN_NAME.findall(real)), ""))


def _releases(record: str) -> list[str]:
    return ["".join(groups) for groups in _RELEASE.findall(record)]


def _places(disk: Disk) -> Iterator[str]:
    yield from disk.named
    if given := disk.environ.get("RUST_SRC_PATH"):
        yield given.replace("\\", "/")
    home = disk.environ.get("RUSTUP_HOME", "").replace("\\", "/") or f"{disk.user_home}/.rustup"
    installed = disk.folders(f"{home}/toolchains")
    for channel in _channels(disk, home):
        # After the channel comes the host, whose name starts with a letter.
        fits = re.compile(rf"{re.escape(channel)}(-[a-z].*)?")
        yield from (f"{home}/toolchains/{name}" for name in installed if fits.fullmatch(name))
    if compiler := disk.program("rustc"):
        yield posixpath.dirname(posixpath.dirname(disk.real(compiler)))
    # Any release's source is better than none.
    yield from (f"{home}/toolchains/{name}" for name in reversed(list(installed)))


def _channels(disk: Disk, home: str) -> Iterator[str]:
    """A project may name its toolchain, but not a `path` to one."""
    settings = parse_toml(disk.manifest(f"{home}/settings.toml"))
    named = [disk.environ.get("RUSTUP_TOOLCHAIN")]
    for folder in ancestors(disk.root):
        named.append(table(settings, "overrides").get(folder))
        for name in "rust-toolchain", "rust-toolchain.toml":
            text = disk.manifest(f"{folder}/{name}")
            named.append(table(parse_toml(text), "toolchain").get("channel", text.strip()))
    named.append(settings.get("default_toolchain"))
    return (name for name in named if isinstance(name, str) and 0 < len(name) < 100)


def ancestors(folder: str) -> Iterator[str]:
    """An absolute folder and those above it, but for the file system's root."""
    while (above := posixpath.dirname(folder)) != folder and above:
        yield folder
        folder = above
