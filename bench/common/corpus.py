"""Fetch a pinned source package into a local cache.

python -m bench.common.corpus pypi:flask==3.1.0 npm:rxjs@7.8.1 deb:NAME=VERSION
python -m bench.common.corpus go:MODULE@vVERSION crate:NAME@VERSION maven:GROUP:ARTIFACT:VERSION
"""

from __future__ import annotations

import json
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

from bench.common import maven

_PINNED = r"[\w@][\w./+-]*(==|=|@)\d[\w.:~+-]*"
FORMS = dict.fromkeys(("pypi", "sdist", "npm", "deb"), _PINNED) | {
    "go": r"\w[\w./~-]*@v\d[\w.+-]*",
    "crate": r"\w[\w-]*@\d+\.\d+\.\d[\w.+-]*",
    "maven": r"\w[\w.-]*:[\w.-]+:\d[\w.-]*",
}


def cache_dir() -> Path:
    """The folder that holds every unpacked corpus."""
    return (
        Path(os.environ.get("LODEMAP_CORPORA") or "~/.cache/lodemap-corpora").expanduser().resolve()
    )


def fetch(spec: str) -> Path:
    """Return the folder holding `spec`, downloading it the first time.

    `pypi:` takes a wheel where there is one, so nothing is built. `sdist:` takes the
    source distribution (tests, vendored C), for which pip prepares the metadata.
    `maven:` takes the pom and the sources jar, laid out as `src/main/java`.
    """
    if os.path.isdir(spec):  # Code that no registry has, such as a clone.
        return Path(spec).resolve()
    kind, _, package = spec.partition(":")
    if kind not in FORMS or not re.fullmatch(FORMS[kind], package):
        raise ValueError(
            f"bad spec {spec}; use pypi:NAME==V, sdist:NAME==V, npm:NAME@V, deb:NAME=V,"
            " go:MODULE@vV, crate:NAME@V or maven:GROUP:ARTIFACT:V"
        )
    target = cache_dir() / re.sub(r"[^A-Za-z0-9.]+", "-", spec)
    if target.is_dir():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".fetch-") as scratch:
        tree = _download(kind, package, Path(scratch))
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


def _download(kind: str, package: str, scratch: Path) -> Path:
    """Download a package with its registry's own client, and return its top folder."""

    def run(*command: str) -> str:
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
        if done.returncode:
            reason = done.stderr.strip() or done.stdout.strip()
            raise RuntimeError(f"cannot download {kind}:{package}:\n{reason}")
        return done.stdout

    tree = scratch / "tree"
    pip = [sys.executable, "-m", "pip"] if find_spec("pip") else ["pip"]
    pip += ["download", "--quiet", "--no-deps"]
    match kind:
        case "pypi":
            run(*pip, "--prefer-binary", package)
        case "sdist":
            run(*pip, "--no-binary", package.partition("==")[0], package)
        case "npm":
            run("npm", "pack", "--ignore-scripts", package)
        case "deb":
            run("apt-get", "download", package)
        case "go":  # From the zip, since the module cache's own copy is read-only.
            _unpack(Path(json.loads(run("go", "mod", "download", "-json", package))["Zip"]), tree)
            return tree / package
        case "crate":  # `cargo info` leaves the archive in cargo's cache.
            run("cargo", "info", "--registry", "crates-io", package)
            home = Path(os.environ.get("CARGO_HOME") or "~/.cargo").expanduser()
            name = package.replace("@", "-")
            return _unpack(next(home.glob(f"registry/cache/*/{name}.crate")), tree)
        case "maven":
            for part in "pom", "jar:sources":
                options = f"-Dartifact={package}:{part}", f"-DoutputDirectory={scratch}"
                maven.dependency("copy", scratch, *options)
            _unpack(next(scratch.glob("*.jar")), tree / "src/main/java")
            next(scratch.glob("*.pom")).rename(tree / "pom.xml")
            return tree
    (archive,) = scratch.iterdir()
    return _unpack(archive, tree)


def _unpack(archive: Path, tree: Path) -> Path:
    """Unpack an archive and return its top folder."""
    if archive.suffix == ".deb":
        subprocess.run(["dpkg-deb", "-x", archive, tree], check=True)
        return tree
    if archive.suffix in (".whl", ".zip", ".jar"):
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
