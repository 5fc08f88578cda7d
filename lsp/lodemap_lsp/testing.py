"""A lens with the tests that reach each function, and the command that runs them."""

import contextlib
from collections.abc import Callable
from typing import Any

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from lodemap_base.errors import Refusal
from lodemap_base.wording import counted
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import OpenDocument
from lodemap_server.api.check import CHECK, CheckRequest
from lodemap_server.api.impact import TEST_LENSES, LineLens, LineLensRequest
from lodemap_server.api.style import Style
from lodemap_server.client.client import Client
from lodemap_server.client.connection import Fault

RUN_TESTS = "lodemap.runTests"


class _Wanted(msgspec.Struct, forbid_unknown_fields=True):
    uri: str
    target: str = ""
    """Runs the tests that reach it; with neither this nor `test`, those that reach the file."""
    test: str = ""


async def lenses(ls: Editor, document: OpenDocument) -> list[types.CodeLens]:
    uri = document.folder.uri(document.path)
    if ls.is_off("testLenses", uri):
        return []
    answer = await ls.ask(document.folder, TEST_LENSES, LineLensRequest(path=document.path))
    return [_lens(uri, each) for each in answer.lenses] if answer else []


def _lens(uri: str, found: LineLens) -> types.CodeLens:
    start = types.Position(line=found.line - 1, character=0)
    count = f"{found.tests}+ tests" if found.is_more else counted(found.tests, "test")
    title = "run test" if found.is_test else f"run {count}" if found.tests else "run tests"
    argument = {"uri": uri, "test" if found.is_test else "target": found.target}
    command = types.Command(title=title, command=RUN_TESTS, arguments=[argument])
    return types.CodeLens(range=types.Range(start=start, end=start), command=command)


async def run_tests(ls: Editor, *given: Any) -> Any:
    try:
        (wanted,) = msgspec.convert(given, tuple[_Wanted])
    except msgspec.ValidationError as error:
        raise JsonRpcInvalidParams(
            f'give one argument, {{"uri", "target"}} or {{"uri", "test"}}: {error}'
        ) from None
    try:
        if (document := ls.document(wanted.uri)) is None:
            raise Refusal(f"{wanted.uri} is in no indexed folder; open its project's folder")
        # Tests run what is saved, so they are planned on a connection that has no buffers.
        with contextlib.closing(Client(document.folder.client.root, is_editor=True)) as client:
            request = await _request(client, document.path, wanted)
            answer = await client.call_async(CHECK, request)
    except (Refusal, Fault) as error:
        raise JsonRpcException(str(error), code=types.LSPErrorCodes.RequestFailed.value) from None
    kind = types.MessageType.Info if answer.status == "passed" else types.MessageType.Warning
    message = f"lodemap: {CHECK.text(answer, Style())}"
    ls.window_show_message(types.ShowMessageParams(type=kind, message=message))
    return msgspec.to_builtins(answer)


async def _request(client: Client, path: str, wanted: _Wanted) -> CheckRequest:
    """A lens runs the tests that it counts, where `affected` might take a whole project."""
    tests = [wanted.test] if wanted.test else []
    if wanted.target and not tests:
        found = await client.call_async(
            TEST_LENSES, LineLensRequest(path=path, target=wanted.target)
        )
        tests = [test for lens in found.lenses for test in lens.ids]
    return CheckRequest(tests=tests or [wanted.target or path], affected=not tests, wait=2**31)


def follow(ls: Editor) -> None:
    """Not built yet."""


COMMANDS: dict[str, Callable[..., object]] = {RUN_TESTS: run_tests}
