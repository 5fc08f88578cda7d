"""Lay out an application with its dependencies installed where its authors have them.

Python's and TypeScript's go inside the project. Go's, Rust's and Java's go in the user's module
cache, cargo registry and Maven repository, at the versions that the application's own files pin.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench.common import maven
from bench.common.corpus import cache_dir, copy_root

Gold = dict[str, Any]

# The folder that git ignores in each kind of project.
IGNORED = {"python": ".venv", "typescript": "node_modules", "rust": "target", "java": "target"}
TSCONFIG = {
    "strict": True,
    "target": "es2022",
    "module": "esnext",
    "moduleResolution": "bundler",
    "jsx": "react-jsx",
    "esModuleInterop": True,
    "skipLibCheck": True,
}


@contextmanager
def application(gold: Gold, kept: Path | None = None) -> Iterator[Path]:
    """The application's root: a temporary folder, or `kept`, which is laid out only once."""
    if kept is None:
        with tempfile.TemporaryDirectory() as top:
            yield lay_out(gold, Path(top, "app"))
        return
    recipe = json.dumps([gold[key] for key in ("corpus", "root", "install", "before")])
    stamp = Path(".git", "laid-out")
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as top:
            root = lay_out(gold, Path(top, "app"))
            (root / stamp).write_text(recipe)
            root.rename(kept)
    if not (kept / stamp).is_file() or (kept / stamp).read_text() != recipe:
        raise RuntimeError(f"{kept} holds something else; remove it or name another folder")
    yield kept.resolve()


def lay_out(gold: Gold, root: Path) -> Path:
    """The application in a git repository, with its dependencies installed."""
    LAYOUTS[gold["language"]](gold, root)
    if folder := IGNORED.get(gold["language"]):
        (root / ".gitignore").write_text(f"{folder}/\n")
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    return root.resolve()


def python_pins(corpus: str, requirements: list[str]) -> list[str]:
    """What pip would choose today, less the application itself."""
    dry = [sys.executable, "-m", "pip", "install", "-q", "--dry-run", "-I", "--report", "-"]
    chosen = json.loads(subprocess.check_output([*dry, *requirements]))["install"]
    pins = (f"{p['metadata']['name']}=={p['metadata']['version']}" for p in chosen)
    own = corpus.partition(":")[2].lower()
    return sorted(pin for pin in pins if pin.lower().replace("_", "-") != own)


def _python(gold: Gold, root: Path) -> None:
    copy_root(gold["corpus"], gold["root"], root / gold["root"])
    subprocess.run(["cp", "-a", _installed(gold) / ".venv", root], check=True)


def _typescript(gold: Gold, root: Path) -> None:
    copy_root(gold["corpus"], gold["root"], root / "src")
    top = _installed(gold)
    subprocess.run(["cp", "-a", top / "node_modules", top / "package.json", root], check=True)
    config = {"compilerOptions": TSCONFIG, "include": ["src"]}
    (root / "tsconfig.json").write_text(json.dumps(config))


def _installed(gold: Gold) -> Path:
    """A cached environment: exactly these Python pins, or these npm ranges as of a date."""
    packages, before = gold["install"], gold["before"]
    key = hashlib.sha256(json.dumps([packages, before]).encode()).hexdigest()[:12]
    top = cache_dir() / f"env-{key}"
    if not (top / "done").exists():
        shutil.rmtree(top, ignore_errors=True)
        top.mkdir(parents=True)
        if gold["language"] == "python":
            subprocess.run([sys.executable, "-m", "venv", ".venv"], cwd=top, check=True)
            command = [".venv/bin/pip", "install", "-q", "--no-deps", "--no-compile"]
        else:
            (top / "package.json").write_text("{}")
            command = ["npm", "install", "--silent", "--ignore-scripts", "--legacy-peer-deps"]
            command += ["--no-audit", "--no-fund", "--omit=optional", f"--before={before}"]
        subprocess.run([*command, *packages], cwd=top, check=True, stdout=sys.stderr)
        (top / "done").touch()
    return top


def _go(gold: Gold, root: Path) -> None:
    copy_root(gold["corpus"], gold["root"], root)
    env = os.environ | {"GOTOOLCHAIN": "local"}
    subprocess.run(["go", "mod", "download"], cwd=root, env=env, check=True)


def _rust(gold: Gold, root: Path) -> None:
    copy_root(gold["corpus"], gold["root"], root)
    subprocess.run(["cargo", "fetch", "--quiet", "--locked"], cwd=root, check=True)
    sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], cwd=root, text=True).strip()
    library = os.environ.get("RUST_SRC_PATH") or f"{sysroot}/lib/rustlib/src/rust/library"
    if not Path(library).is_dir():
        raise RuntimeError(f"no {library}; add the rust-src component, or set RUST_SRC_PATH")
    # Without std's own dependencies, an offline rust-analyzer silently loses the prelude.
    env = os.environ | {"RUSTC_BOOTSTRAP": "1"}
    subprocess.run(["cargo", "fetch", "--quiet", "--locked"], cwd=library, env=env, check=True)


def _java(gold: Gold, root: Path) -> None:
    copy_root(gold["corpus"], gold["root"], root)
    maven.classpath(root)
    maven.dependency("resolve", root, "-Dclassifier=sources", "-DincludeScope=compile")
    if not (sources := jdk_sources()).is_file():
        raise RuntimeError(f"no {sources}; install the JDK's sources, or set JAVA_HOME")


def jdk_sources() -> Path:
    """The src.zip of the JDK that Maven would use."""
    home = os.environ.get("JAVA_HOME") or Path(shutil.which("java") or "").resolve().parents[1]
    return Path(home, "lib", "src.zip")


LAYOUTS: dict[str, Callable[[Gold, Path], None]] = {
    "python": _python,
    "typescript": _typescript,
    "go": _go,
    "rust": _rust,
    "java": _java,
}
