"""Load what a search by intent needs while the user types, or the first prompt would miss out."""

import contextlib
import math
import threading
import time

from lodemap_base.errors import Cancelled, Outdated
from lodemap_index.api.files import Settings
from lodemap_index.api.search import read_report, search_by_intent
from lodemap_index.api.workspace import Query, Workspace

_MODEL_SECONDS = 5.0

_busy = threading.Lock()


def await_model(workspace: Workspace, settings: Settings) -> None:
    """Wait a moment for a new daemon to find the model, or to find that it cannot."""
    deadline = time.monotonic()
    if settings.uses_embeddings:
        deadline += _MODEL_SECONDS
    while workspace.search_index.progress.state in ("waiting", "fetching"):
        if time.monotonic() >= deadline:
            return
        time.sleep(0.05)


def warm_up(workspace: Workspace) -> None:
    if _busy.acquire(blocking=False):
        threading.Thread(target=_load, args=(workspace,), name="warming", daemon=True).start()


def _load(workspace: Workspace) -> None:
    never = threading.Event()
    try:
        # A search would put every file ahead of those that real questions wait for.
        snapshot = workspace.complete(lambda path: True, lambda done, total: None, never)
        workspace.search_index.chunked.wait()
        await_model(workspace, snapshot.settings)
        query = Query(snapshot, workspace.fact_store, math.inf, never)
        with contextlib.closing(query), contextlib.suppress(Cancelled, Outdated):
            search_by_intent(workspace.search_index, query, read_report("fix the start"))
    finally:
        _busy.release()
