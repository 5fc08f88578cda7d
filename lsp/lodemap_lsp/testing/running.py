"""The command that runs tests."""

import asyncio
import contextlib
import uuid
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp._capabilities import get_capability

from lodemap_base.errors import Cancelled, Refusal
from lodemap_base.wording import some
from lodemap_lsp.buffers import is_unsaved
from lodemap_lsp.command_arguments import only_argument
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import Folder, OpenDocument
from lodemap_lsp.testing import failure_marks
from lodemap_lsp.testing.reporting import Reporter
from lodemap_lsp.tools import folder_for
from lodemap_server.api.check import CHECK, Checked, CheckRequest
from lodemap_server.api.discovery import DISCOVER, DiscoveredRequest
from lodemap_server.api.impact import TEST_LENSES, LineLensRequest
from lodemap_server.api.style import Style
from lodemap_server.client import uris
from lodemap_server.client.client import Client
from lodemap_server.client.connection import CancelToken, Fault
from lodemap_verify.events import Event

RUN_TESTS = "lodemap.runTests"

_MOST_NAMED = 3
_MOST_RETURNED = 1000
_GATHERING_SECONDS = 0.05


class _Wanted(msgspec.Struct, forbid_unknown_fields=True):
    """With a file's `uri` and nothing else, the tests that reach the file."""

    uri: str
    target: str = ""
    """Runs the tests that reach it."""
    test: str = ""
    tests: list[str] = []
    project: str = ""
    """With no `tests`, all of its tests."""
    line: int | None = None
    """The test at that line, or the tests that reach the function there."""
    file: bool = False
    """The file's own tests or, if it has none, those that reach it."""
    affected: bool = False
    """The tests that the folder's uncommitted changes reach."""
    quiet: bool = False
    """Whether the caller shows the result itself."""
    token: str | None = None
    """Under which the events are sent as `$/progress`, in place of the usual progress."""


async def run_tests(ls: Editor, *given: Any) -> Any:
    wanted = only_argument(given, _Wanted, '{"uri", "target"} or {"uri", "test"}')
    cancel_token, unsaved = CancelToken(), list[str]()
    _cancel_with_request(ls, cancel_token)
    try:
        folder = folder_for(ls, wanted.uri)
        unsaved = _unsaved(folder)
        # Tests run what is saved, so they are planned on a connection that has no buffers.
        with contextlib.closing(Client(folder.client.root, is_editor=True)) as client:
            async with _progress(ls, wanted, cancel_token) as show:
                reporter = Reporter(ls, folder, client, wanted.token, show)
                request = await _request(client, _path(ls, folder, wanted), wanted)
                answer = await _run(client, request, cancel_token, reporter)
    except (Refusal, Fault) as error:
        message = "\n".join([*_warning(unsaved), str(error)])
        raise JsonRpcException(message, code=types.LSPErrorCodes.RequestFailed.value) from None
    # The daemon knows of other editors, but may not have heard this one's latest.
    unsaved += [path for path in answer.unsaved if path not in folder.client.buffers]
    text = CHECK.text(msgspec.structs.replace(answer, unsaved=[]), Style())
    answer.unsaved, summary = unsaved, "\n".join([*_warning(unsaved), text])
    failures = reporter.failures(answer)
    await failure_marks.of(ls).update(folder, reporter.settled, [] if wanted.quiet else failures)
    if not wanted.quiet:
        is_well = answer.status == "passed" and not unsaved
        kind = types.MessageType.Info if is_well else types.MessageType.Warning
        ls.window_show_message(types.ShowMessageParams(type=kind, message=f"lodemap: {summary}"))
    listed = [reporter.as_json(failure) for failure in failures[:_MOST_RETURNED]]
    return {**msgspec.to_builtins(answer), "summary": summary, "failures": listed}


def _unsaved(folder: Folder) -> list[str]:
    return sorted(
        path
        for path, buffer in folder.client.buffers.items()
        if buffer.unsaved and is_unsaved(OpenDocument(folder, path), buffer.text or b"")
    )


def _warning(unsaved: list[str]) -> list[str]:
    """It goes first, since an editor may show only the start of a message."""
    named = some(unsaved, _MOST_NAMED)
    return [f"unsaved changes were not tested; save {named}, and run again"] if unsaved else []


def _path(ls: Editor, folder: Folder, wanted: _Wanted) -> str:
    """Empty where the `uri` only stands for its folder."""
    if wanted.tests or wanted.test or wanted.project or wanted.affected:
        return ""
    document = ls.document(wanted.uri)
    if document is None or document.folder is not folder:
        raise Refusal(
            f"{uris.to_path(wanted.uri)} is a folder; give `tests`, `project` or `affected`"
        )
    return document.path


async def _request(client: Client, path: str, wanted: _Wanted) -> CheckRequest:
    """A lens runs the tests that it counts, where `affected` might take a whole project."""
    tests, target = [wanted.test, *wanted.tests] if wanted.test else wanted.tests, wanted.target
    if not path:
        return CheckRequest(tests=tests, project=wanted.project, affected=wanted.affected)
    if target or wanted.line is not None:
        line = 0 if target else max(wanted.line or 0, 0) + 1
        asked = LineLensRequest(path=path, target=target, line=line)
        for lens in (await client.call_async(TEST_LENSES, asked)).lenses:
            tests, target = [lens.target] if lens.is_test else lens.ids, lens.target
        target = target or f"{path}:{line}"
    elif wanted.file:
        found = await client.call_async(DISCOVER, DiscoveredRequest(path=path))
        tests = [file.path for file in found.files if file.tests]
    return CheckRequest(tests=tests or [target or path], affected=not tests)


async def _run(
    client: Client, request: CheckRequest, cancel_token: CancelToken, reporter: Reporter
) -> Checked:
    loop, events = asyncio.get_running_loop(), list[Event]()
    # A run may take many minutes, so it must not hold one of the few threads that requests share.
    thread = ThreadPoolExecutor(1, "test run")
    work = loop.run_in_executor(
        thread, client.call, CHECK, request, cancel_token, None, events.append
    )
    try:
        while not work.done() or events:
            await asyncio.wait([work], timeout=_GATHERING_SECONDS)
            batch = events[:]
            del events[: len(batch)]
            await reporter.report(batch)
        return work.result()
    except Cancelled:
        return Checked(action="test", status="cancelled")
    finally:
        cancel_token.cancel()
        work.cancel()
        thread.shutdown(wait=False)


def _cancel_with_request(ls: Editor, cancel_token: CancelToken) -> None:
    """pygls answers a command that is cancelled, but lets its handler go on."""
    request = ls.protocol._request_futures.get(ls.protocol.msg_id)  # type: ignore[arg-type]
    if request is None:
        cancel_token.cancel()
    else:
        request.add_done_callback(lambda _: cancel_token.cancel())


@contextlib.asynccontextmanager
async def _progress(
    ls: Editor, wanted: _Wanted, cancel_token: CancelToken
) -> AsyncIterator[Callable[[str, int | None], None]]:
    """Gives a function that shows a message and a percentage."""
    token, progress = str(uuid.uuid4()), ls.work_done_progress
    if wanted.token is None and get_capability(ls.client_capabilities, "window.work_done_progress"):
        with contextlib.suppress(JsonRpcException):
            await progress.create_async(token)
    if token not in progress.tokens:
        yield lambda message, percentage: None
        return
    progress.tokens[token].add_done_callback(lambda _: cancel_token.cancel())
    begin = types.WorkDoneProgressBegin(title="lodemap: testing", cancellable=True, percentage=0)
    progress.begin(token, begin)
    try:
        yield lambda message, percentage: progress.report(
            token, types.WorkDoneProgressReport(message=message, percentage=percentage)
        )
    finally:
        progress.end(token, types.WorkDoneProgressEnd())
