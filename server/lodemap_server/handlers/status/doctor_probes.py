"""The probes of `doctor` that the daemon makes: of the root, git, the watcher and the like."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from lodemap_base import sqlite
from lodemap_base.optional_parts import ONNX_RUNTIME, YAML
from lodemap_base.wording import counted
from lodemap_index.api import git, libraries
from lodemap_index.api.files import SETTINGS_FILE, USER_SETTINGS_FILE
from lodemap_index.api.search import MODEL_REPOSITORY
from lodemap_server import __version__
from lodemap_server.api.probe_result import Probe, failed, passed, warned
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes import health
from lodemap_server.handlers.search.warm_up import await_model
from lodemap_server.storage.home import home

_RESTART = "then run `lodemap daemon stop`"
_WATCH_LIMIT = "/proc/sys/fs/inotify/max_user_watches"
_CROWDED = 0.8
_CHECK_SECONDS = 10.0


def root(call: Call) -> Iterator[Probe]:
    snapshot = call.query.snapshot
    counts = f"{counted(len(snapshot.entries), 'file')}, {len(snapshot.code)} of code"
    if snapshot.code or snapshot.unread:
        yield passed("root", f"{snapshot.root} ({counts}{' so far' if snapshot.unread else ''})")
    else:
        yield warned(
            "root",
            f"{snapshot.root} has no code that lodemap reads ({counts})",
            "only text search and reading work",
            "give the project's folder as the root; `lodemap status` says what was skipped",
        )


def repository(call: Call) -> Iterator[Probe]:
    folder = call.workspace.root
    effect = "ignore rules are only approximated, and changes and history are unknown"
    try:
        version = git.run(folder, "version").strip()
        if git.top_folder(folder) is None:
            yield warned("git", "the root is in no repository", effect, "run `git init`")
            return
        git.run(folder, "rev-parse", "--git-dir")
    except git.GitMissing as error:
        yield warned("git", str(error), effect, f"put git on PATH, {_RESTART}")
    except git.GitFailed as error:
        yield warned(
            "git", str(error), effect, "run `git status` in the root, and follow its advice"
        )
    else:
        commit = git.head(folder)
        yield passed("git", f"{version}, {f'at commit {commit}' if commit else 'no commit yet'}")


def installed_libraries(call: Call) -> Iterator[Probe]:
    query, effect = call.query, "their names are only known to be external"
    if not query.snapshot.libraries.is_on:
        yield passed("libraries", "turned off in the settings")
        return
    for language in libraries.languages_with_libraries(query):
        installed = query.installed(language)
        places = ", ".join(map(query.snapshot.shown, installed.environments())) or "none found"
        finding = f"{language.name}: {places}"
        advice = installed.advice()
        yield (
            warned("libraries", finding, effect, advice) if advice else passed("libraries", finding)
        )
    for path, cause in sorted(query.snapshot.libraries.problems.items()):
        yield warned("libraries", f"{path} is skipped: {cause}", effect, "install it again")


def config(call: Call) -> Iterator[Probe]:
    snapshot = call.query.snapshot
    for warning in snapshot.settings.warnings:
        yield warned("config", warning, "the default applies instead", "mend or remove it")
    if not snapshot.settings.warnings:
        files = (
            Path(snapshot.root, SETTINGS_FILE),
            Path(home(), USER_SETTINGS_FILE),
        )
        used = [str(path) for path in files if os.path.exists(path)]
        yield passed("config", ", ".join(used) or "none, so the defaults apply")


def daemon(call: Call) -> Iterator[Probe]:
    if call.server_mode == "daemon":
        yield passed("daemon", f"pid {os.getpid()}, lodemap {__version__}")
    else:
        yield warned(
            "daemon",
            f"the server runs {call.server_mode}",
            "each client indexes by itself, and hooks stay silent",
            "unset LODEMAP_DAEMON, and let lodemap start a process and open a socket in its home",
        )
    if problem := call.workspace.fact_store.pool.problem:
        yield warned(
            "workers",
            problem,
            "parsing is slower, and a parser's crash takes the server with it",
            f"let lodemap start processes, {_RESTART}",
        )


def watcher(call: Call) -> Iterator[Probe]:
    snapshot, mode = call.query.snapshot, call.workspace.watcher.mode
    slower = "answers stay fresh, but each request first checks every file"
    raise_it = "raise fs.inotify.{} with sysctl, or `ignore` large folders in .lodemap.toml; "
    if mode == "inotify":
        folders = len({os.path.dirname(path) for path in snapshot.entries})
        with contextlib.suppress(OSError, ValueError):
            limit = int(Path(_WATCH_LIMIT).read_text())
            mode = f"inotify, on about {folders} of the {limit} folders that this user may watch"
            if folders > _CROWDED * limit:
                remedy = raise_it.format("max_user_watches") + _RESTART
                yield warned("watcher", mode, f"past the limit, {slower}", remedy)
                return
        yield passed("watcher", mode)
    elif mode.startswith("watchfiles") or "LODEMAP_WATCHER" in mode:
        yield passed("watcher", mode)
    elif "(no inotify" in mode or "max_user_watches" in mode:
        setting = "max_user_watches" if "max_user_watches" in mode else "max_user_instances"
        yield warned("watcher", mode, slower, raise_it.format(setting) + _RESTART)
    elif "not a local" in mode or "a mount" in mode:
        yield warned("watcher", mode, slower, "keep the repository on a local disk")
    elif "no .git folder" in mode:
        remedy = "run `git init`, or keep a linked worktree inside its repository's folder"
        yield warned("watcher", mode, slower, remedy)
    elif "cannot hold a barrier" in mode:
        yield warned("watcher", mode, slower, "let lodemap write to that folder")
    else:
        yield warned("watcher", mode, slower, f"see the daemon's log for the cause, {_RESTART}")


def model(call: Call) -> Iterator[Probe]:
    chosen = call.query.snapshot.settings
    await_model(call.workspace, chosen)
    progress = call.workspace.search_index.progress
    name = chosen.embedding_model or MODEL_REPOSITORY
    effect = ONNX_RUNTIME.effect
    if not chosen.uses_embeddings:
        yield passed("model", "embeddings are switched off")
    elif ONNX_RUNTIME.is_missing:
        yield warned("model", ONNX_RUNTIME.problem, effect, ONNX_RUNTIME.remedy)
    elif progress.state == "unavailable":
        yield warned(
            "model",
            f"{name} is unavailable: {progress.problem}",
            effect,
            "run `lodemap index --embeddings` when online, or set `embedding_model` in config.toml",
        )
    elif progress.state in ("ready", "embedding"):
        yield passed("model", f"{name}, {progress.done} of {progress.total} chunks embedded")
    else:
        remedy = "wait; `lodemap index --embeddings` shows the progress"
        yield warned("model", f"{name} is not loaded yet", f"until then, {effect}", remedy)


def yaml(call: Call) -> Iterator[Probe]:
    if YAML.is_missing:
        yield warned("yaml", YAML.problem, YAML.effect, YAML.remedy)


def cache(call: Call) -> Iterator[Probe]:
    store = call.workspace.store
    remedy = f"delete {os.path.dirname(store.path)}, which is always safe"
    if store.problem:
        effect = "each new daemon parses everything again"
        yield warned("cache", f"{store.path}: {store.problem}", effect, f"free space, or {remedy}")
    elif not os.path.exists(store.path):
        yield passed("cache", "empty")
    else:
        size = f"{store.path}, {store.size / 1e6:.1f} MB"
        match damage_in(store.path):
            case None:
                yield passed("cache", f"{size}, sound as far as {_CHECK_SECONDS:.0f} s could check")
            case "":
                yield passed("cache", f"{size}, sound")
            case damage:
                yield failed(
                    "cache", f"{size}: {damage}", "what is damaged is parsed again", remedy
                )


def damage_in(database: str) -> str | None:
    """What SQLite finds wrong with a file: empty for nothing, None if it ran out of time."""
    deadline = time.monotonic() + _CHECK_SECONDS
    try:
        with contextlib.closing(sqlite.connect(database, 2, "ro")) as db:
            db.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
            return sqlite.damage_in(db)
    except sqlite3.Error as error:
        return None if time.monotonic() > deadline else str(error)


PROBES = (
    root,
    repository,
    config,
    installed_libraries,
    daemon,
    watcher,
    model,
    yaml,
    cache,
    health.probes,
)
"""In the order of the report. They start no program but git."""
