"""Fetch a pinned source package into a local cache.

python -m bench.common.corpus pypi:flask==3.1.0 npm:rxjs@7.8.1 deb:NAME=VERSION
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from importlib.util import find_spec
from pathlib import Path


def cache_dir() -> Path:
    """The folder that holds every unpacked corpus."""
    return (
        Path(os.environ.get("LODEMAP_CORPORA") or "~/.cache/lodemap-corpora").expanduser().resolve()
    )


def fetch(spec: str) -> Path:
    """Return the folder holding `spec`, downloading it the first time.

    `pypi:` takes a wheel where there is one, so nothing is built. `sdist:` takes the
    source distribution (tests, vendored C), for which pip prepares the metadata.
    """
    if os.path.isdir(spec):  # Code that no registry has, such as a clone.
        return Path(spec).resolve()
    kind, _, package = spec.partition(":")
    command = _download_command(kind, package)
    target = cache_dir() / re.sub(r"[^A-Za-z0-9.]+", "-", spec)
    if target.is_dir():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".fetch-") as scratch:
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"cannot download {spec}:\n{done.stderr.strip()}")
        (archive,) = Path(scratch).iterdir()
        tree = _unpack(archive, Path(scratch, "tree"))
        try:
            tree.rename(target)
        except OSError:
            if not target.is_dir():  # Otherwise a concurrent fetch finished first.
                raise
    return target


def copy_root(spec: str, root: str, destination: Path) -> Path:
    """Copy a corpus's sub-folder, which may lie inside a zip file, for a server to work in."""
    outer, zipped, inner = root.partition(".zip/")
    if zipped:
        with (
            zipfile.ZipFile(fetch(spec) / f"{outer}.zip") as archive,
            tempfile.TemporaryDirectory() as scratch,
        ):
            archive.extractall(
                scratch, [n for n in archive.namelist() if n.startswith(f"{inner}/")]
            )
            shutil.move(Path(scratch, inner), destination)
    else:
        shutil.copytree(fetch(spec) / root, destination, ignore_dangling_symlinks=True)
    return destination.resolve()


def _download_command(kind: str, package: str) -> list[str]:
    pip = [sys.executable, "-m", "pip"] if find_spec("pip") else ["pip"]
    pip += ["download", "--quiet", "--no-deps"]
    if re.fullmatch(r"[\w@][\w./+-]*(==|=|@)\d[\w.:~+-]*", package):
        match kind:
            case "pypi":
                return [*pip, "--prefer-binary", package]
            case "sdist":
                return [*pip, "--no-binary", package.partition("==")[0], package]
            case "npm":
                return ["npm", "pack", "--ignore-scripts", package]
            case "deb":
                return ["apt-get", "download", package]
    raise ValueError(
        f"bad spec {kind}:{package}; use pypi:NAME==V, sdist:NAME==V, npm:NAME@V or deb:NAME=V"
    )


def _unpack(archive: Path, tree: Path) -> Path:
    """Unpack an archive and return its top folder."""
    if archive.suffix == ".deb":
        subprocess.run(["dpkg-deb", "-x", archive, tree], check=True)
        return tree
    if archive.suffix in (".whl", ".zip"):
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(tree)
    else:
        with tarfile.open(archive) as tar:
            tar.extractall(tree, filter="data")
    entries = list(tree.iterdir())
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else tree


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    try:
        for argument in sys.argv[1:]:
            print(fetch(argument))
    except (RuntimeError, ValueError, OSError) as error:
        sys.exit(str(error))
