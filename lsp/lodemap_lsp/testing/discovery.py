"""The command that lists a folder's tests, unsaved ones among them."""

from typing import Any

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lodemap_base.errors import Refusal
from lodemap_lsp.command_arguments import only_argument
from lodemap_lsp.editor import Editor
from lodemap_lsp.switches import language_of
from lodemap_lsp.tools import folder_for
from lodemap_server.api.discovery import DISCOVER, DiscoveredFile, DiscoveredRequest
from lodemap_server.client import uris
from lodemap_server.client.connection import Fault
from lodemap_verify import ids


class _Wanted(msgspec.Struct, forbid_unknown_fields=True):
    uri: str | None = None
    known: dict[str, str] | tuple[()] = {}
    """Lua sends an empty object as an empty list."""


async def list_tests(ls: Editor, *given: Any) -> dict[str, Any]:
    wanted = only_argument(given, _Wanted, '{"uri", "known"}')
    try:
        folder = folder_for(ls, wanted.uri)
        answer = await ls.read(folder, DISCOVER, DiscoveredRequest(known=dict(wanted.known)))
    except (Refusal, Fault) as error:
        raise JsonRpcException(str(error), code=types.LSPErrorCodes.RequestFailed.value) from None
    return {
        "root": uris.from_path(folder.spelling),
        "projects": msgspec.to_builtins(answer.projects),
        "files": [_file(each) for each in answer.files],
        "gone": answer.gone,
        "isComplete": not answer.not_searched,
    }


def lineage(test: str) -> list[str]:
    """The ids from a test's file down to itself."""
    return list(ids.enclosing(test))[::-1]


def _file(file: DiscoveredFile) -> dict[str, Any]:
    declared = {file.path, *[test.id for test in file.tests]}
    return {
        "path": file.path,
        "stamp": file.stamp,
        "project": file.project,
        "language": language_of(file.path),
        "tests": [
            {
                # A title such as `Cart::total` is no group with a test in it.
                "ids": [each for each in lineage(test.id) if each in declared],
                "line": test.line - 1,
                "endLine": test.end_line - 1,
            }
            for test in file.tests
        ],
    }
