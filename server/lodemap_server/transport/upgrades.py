"""Notice that lodemap was upgraded or removed under a running process.

Such a process would import new modules beside its old ones, and start workers of the new version.
"""

import os

import lodemap_server
from lodemap_base.stamps import stamp_at

# An installer writes every file anew, and in a checkout this one holds the version.
_SENTINEL = os.path.abspath(lodemap_server.__file__)


def _identity() -> tuple[int, int, int]:
    """Without the change time, which moves when uv links the file into another environment."""
    modified, _, size, inode = stamp_at(_SENTINEL)
    return modified, size, inode


_AT_START = _identity()


def has_happened() -> bool:
    return _identity() != _AT_START
