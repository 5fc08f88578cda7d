"""Move Python's declarations and modules. Start with `symbols.py` or `files.py`."""

from collections.abc import Mapping

from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.moves.mover import Mover
from lodemap_index.refactor.moves.python import files, symbols
from lodemap_index.refactor.revision import Revision


class PythonMover(Mover):
    def move_symbol(self, revision: Revision, symbol: EditTarget, destination: str) -> list[str]:
        return symbols.move_symbol(revision, symbol, destination)

    def mend_for_files(self, revision: Revision, paths: Mapping[str, str]) -> list[str]:
        return files.mend_for_files(revision, paths)


MOVER = PythonMover()
