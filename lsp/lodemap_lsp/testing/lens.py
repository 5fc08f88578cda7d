"""A lens above each test, and one with the tests that reach each function."""

from lsprotocol import types

from lodemap_base.wording import counted
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import OpenDocument
from lodemap_lsp.testing.running import RUN_TESTS
from lodemap_server.api.impact import TEST_LENSES, LineLens, LineLensRequest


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
