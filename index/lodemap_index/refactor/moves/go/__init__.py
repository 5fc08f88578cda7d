"""Move Go declarations, files and folders.

A file that moves is all of its declarations moving, so one mechanism serves both. `symbols.py` and
`files.py` each say where code goes, as a `Relocation`. `mending.py` does the rest.
"""

from collections.abc import Mapping

from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.moves.go import files, symbols
from lodemap_index.refactor.moves.mover import Mover
from lodemap_index.refactor.revision import Revision


class GoMover(Mover):
    def move_symbol(self, revision: Revision, symbol: EditTarget, destination: str) -> list[str]:
        return symbols.move(revision, symbol, destination)

    def mend_for_files(self, revision: Revision, paths: Mapping[str, str]) -> list[str]:
        return files.mend_for(revision, paths)


MOVER = GoMover()
