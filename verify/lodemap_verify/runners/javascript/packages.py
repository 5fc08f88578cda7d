"""Where a project's packages are installed, and by which package manager. Only files are read."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lodemap_verify.runners.javascript.scripts import table_of

_SIGNS = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    ".yarnrc.yml": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}


def _upwards(folder: str) -> Iterator[Path]:
    """As Node looks for packages: the workspace may be one package of a larger repository."""
    yield Path(folder)
    yield from Path(folder).parents


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        return table_of((folder / "package.json").read_text("utf-8-sig", "replace"))
    except OSError:
        return {}


def manager_of(folder: str) -> str:
    for each in _upwards(folder):
        named = str(_manifest(each).get("packageManager")).partition("@")[0]
        if named in _SIGNS.values():
            return named
        for sign, manager in _SIGNS.items():
            if os.path.exists(each / sign):
                return manager
    return "npm"


def is_berry(folder: str) -> bool:
    """Yarn 2 and later runs no `pretest`, and has a shell of its own."""
    return manager_of(folder) == "yarn" and any(
        os.path.exists(each / sign)
        for each in _upwards(folder)
        for sign in (".yarnrc.yml", ".pnp.cjs", ".yarn/install-state.gz")
    )


def how_to_install(folder: str) -> str:
    return f"run `{manager_of(folder)} install`"


def plug_n_play(folder: str) -> Path | None:
    """The file by which Yarn resolves packages where it makes no node_modules."""
    files = (each / name for each in _upwards(folder) for name in (".pnp.cjs", ".pnp.js"))
    return next(filter(os.path.isfile, files), None) if manager_of(folder) == "yarn" else None


def installed(folder: str, package: str, command: str) -> str | None:
    """The script behind a command. Node runs it as it is, with no shim and so no cmd.exe."""
    for each in _upwards(folder):
        home = each / "node_modules" / package
        named = _manifest(home).get("bin")
        named = named.get(command) if isinstance(named, dict) else named
        if isinstance(named, str) and os.path.isfile(home / named):
            return os.path.realpath(home / named)
    return None


def hoisted(script: str) -> list[str]:
    """The folders that pnpm's shim would put on NODE_PATH, for packages that nothing declares."""
    store = next((each for each in Path(script).parents if each.name == ".pnpm"), None)
    if store is None:
        return []
    own = Path(script).relative_to(store).parts[0]
    return [str(store / own / "node_modules"), str(store / "node_modules")]
