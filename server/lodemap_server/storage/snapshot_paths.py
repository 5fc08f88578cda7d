"""Where a root's snapshots are. Every client asks this as it starts, so it imports little."""

import hashlib
import os

from lodemap_server.storage.home import home


def stem_of(root: str) -> str:
    name = hashlib.sha256(os.fsencode(os.path.normcase(root))).hexdigest()[:32]
    return os.path.join(home(), "data", "snapshots", name)


def marker_of(root: str) -> str:
    """Exists while files are being written, and after a crash. It holds the write's journal."""
    return f"{stem_of(root)}.writing"
