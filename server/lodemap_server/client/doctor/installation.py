"""Probes of this copy of lodemap, and of its home."""

import glob
import os
import shutil
import tempfile
from collections.abc import Iterator

from lodemap_index.api.files import BY_DIALECT
from lodemap_server import __version__
from lodemap_server.api.probe_result import Probe, failed, passed, warned
from lodemap_server.client import launch
from lodemap_server.storage.home import home
from lodemap_server.transport import locks, wire
from lodemap_server.transport.address import address_of

_LITTLE_SPACE = 200_000_000


def home_folder(root: str) -> Iterator[Probe]:
    folder = home()
    try:
        os.makedirs(folder, 0o700, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"probe")
    except OSError as error:
        yield failed(
            "home",
            f"{folder} cannot be written: {error.strerror}",
            "no daemon, cache or notes can be kept",
            "make it writable, or set LODEMAP_HOME to a folder that is",
        )
        return
    if (free := shutil.disk_usage(folder).free) < _LITTLE_SPACE:
        yield warned(
            "home",
            f"{folder} has {free / 1e6:.0f} MB free",
            "on a full disk, notes and snapshots cannot be saved",
            f"free some space; {os.path.join(folder, 'cache')} can always be deleted",
        )
    else:
        yield passed("home", f"{folder} is writable")


def other_daemons(root: str) -> Iterator[Probe]:
    """Says nothing while this install's daemon is the only one."""
    try:
        hello, ours = launch.greeting(root), address_of(root).lock
    except OSError:
        return  # The probes of the home and of the daemon say why.
    if hello and hello.version != __version__:
        yield warned(
            "daemon version",
            f"the daemon is lodemap {hello.version}, and this command {__version__}",
            "what only one of them knows is refused",
            "run `lodemap daemon stop`, and have every editor and agent use one install",
        )
    stem = ours.removesuffix(f"{wire.VERSION}.lock")
    for path in sorted(set(glob.glob(f"{glob.escape(stem)}*.lock")) - {ours}):
        if not locks.is_held(path):
            continue
        version = path.removeprefix(stem).removesuffix(".lock")
        yield warned(
            "second daemon",
            f"another serves this root on wire version {version}; this install's is {wire.VERSION}",
            "the index is held twice, and neither knows of unsaved text in the other's editors",
            "have every editor and agent use one install; the other daemon leaves once it is idle",
        )


def grammars(root: str) -> Iterator[Probe]:
    broken = {dialect: fault for dialect in BY_DIALECT if (fault := _fault_in(dialect))}
    if broken:
        yield failed(
            "grammars",
            "; ".join(f"{dialect}: {fault}" for dialect, fault in broken.items()),
            "such files have no symbols, and can only be searched as text",
            "install lodemap again, in an environment of its own",
        )
    else:
        yield passed("grammars", f"all {len(BY_DIALECT)} load and parse")


def _fault_in(dialect: str) -> str:
    try:
        from lodemap_index.api.syntax import extract

        extract(dialect, b"\n")
    except (ImportError, AttributeError, ValueError) as error:
        return str(error)
    return ""
