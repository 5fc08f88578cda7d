"""Move TypeScript and JavaScript. Start with `files.py` and `symbols.py`."""

from collections.abc import Mapping

from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.moves.mover import Mover
from lodemap_index.refactor.moves.typescript.files import mend_for_files
from lodemap_index.refactor.moves.typescript.symbols import move_symbol
from lodemap_index.refactor.revision import Revision


class ScriptMover(Mover):
    def move_symbol(self, revision: Revision, symbol: EditTarget, destination: str) -> list[str]:
        return move_symbol(revision, symbol, destination)

    def mend_for_files(self, revision: Revision, paths: Mapping[str, str]) -> list[str]:
        mend_for_files(revision, paths)
        return []


MOVER = ScriptMover()
