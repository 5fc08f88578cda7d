"""Tell whether this machine's kernel sees every write below a folder."""

import os
import re
import select
import stat
import sys

from lodemap_index.files.roots import is_inside

_LOCAL_ON_LINUX = frozenset(
    {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "jfs", "tmpfs", "ramfs"}
    | {"overlay", "rootfs", "ecryptfs", "vfat", "exfat", "ntfs3"}
)
_MOUNTS = "/proc/self/mounts"
_DRIVE_REMOTE = 4


def is_local(root: str) -> bool:
    """False on a network drive, on WSL's drives, and wherever it is not known."""
    try:
        return _is_local(root)
    except OSError:
        return False


if sys.platform == "win32":

    def _is_local(root: str) -> bool:
        import ctypes

        kernel = ctypes.WinDLL("kernel32")
        volume, kind = ctypes.create_unicode_buffer(32768), ctypes.create_unicode_buffer(261)
        return bool(
            kernel.GetVolumePathNameW(root, volume, len(volume))
            and kernel.GetDriveTypeW(volume) != _DRIVE_REMOTE
            and kernel.GetVolumeInformationW(volume, None, 0, None, None, None, kind, len(kind))
            # A cloud's virtual drive calls itself fixed.
            and kind.value in ("NTFS", "ReFS")
        )

elif sys.platform == "darwin":

    def _is_local(root: str) -> bool:
        import psutil

        # By device, since /Users is not below the mount point of the volume that holds it.
        device = os.stat(root).st_dev
        return any(
            each.fstype in ("apfs", "hfs")
            and os.path.exists(each.mountpoint)
            and os.stat(each.mountpoint).st_dev == device
            for each in psutil.disk_partitions(all=True)
        )

else:

    def _is_local(root: str) -> bool:
        with open(_MOUNTS, "rb") as file:
            rows = [line.split() for line in file]
        kinds = {
            os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda m: bytes([int(m[1], 8)]), row[1])): row[2]
            for row in rows
        }
        around = (point for point in kinds if is_inside(point, root) or point == "/")
        points = [max(around, key=len, default=""), *(p for p in kinds if is_inside(root, p))]
        return all(kinds.get(point, b"").decode() in _LOCAL_ON_LINUX for point in points)


def leads_elsewhere(folder: str, root: str) -> bool:
    """Whether a folder is a mount or a junction, into which a watch on the root does not see."""
    try:
        status = os.lstat(folder)
        if sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
            return True
        return status.st_dev != os.stat(root).st_dev
    except OSError:
        return False


class MountChanges:
    """On Linux a mount makes no event in the folder that it covers, but a file signals each one."""

    def __init__(self) -> None:
        self._table: int | None = None
        if sys.platform == "linux" and os.path.exists(_MOUNTS):
            self._table = os.open(_MOUNTS, os.O_RDONLY)

    def happened(self) -> bool:
        """Whether anything was mounted or unmounted since the last call."""
        if sys.platform != "linux" or self._table is None:
            return False
        signals = select.poll()
        signals.register(self._table, select.POLLPRI)
        return bool(signals.poll(0))

    def close(self) -> None:
        if self._table is not None:
            os.close(self._table)
            self._table = None
