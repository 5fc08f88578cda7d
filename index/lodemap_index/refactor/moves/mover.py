"""What a language has to supply for its code to be moved."""

from collections.abc import Mapping
from importlib import import_module

from lodemap_base.errors import Refusal, quoted
from lodemap_index.languages.spec import Language
from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.revision import Revision

MOVABLE = {
    "python": "Python",
    "typescript": "TypeScript, JavaScript",
    "go": "Go",
    "java": "Java",
}
"""Each has a module of its name beside this one, with a `MOVER`."""


class Mover:
    """It changes the revision, notes its doubts there, and returns remarks for the answer.

    What would not compile or run, and cannot be mended, is a `Refusal` that names the cause.
    """

    def move_symbol(self, revision: Revision, symbol: EditTarget, destination: str) -> list[str]:
        """The symbol is top-level. The destination is another file of its language, or is new."""
        raise NotImplementedError

    def mend_for_files(self, revision: Revision, paths: Mapping[str, str]) -> list[str]:
        """Rewrite the imports of and in files of any kind that are about to get other paths.

        The files are still at their old paths, and are left there.
        """
        raise NotImplementedError


def unmovable(path: str) -> Refusal:
    return Refusal(
        f"{quoted(path)} cannot take part in a move: imports are mended only in source files of"
        f" {', '.join(MOVABLE.values())}. Move it yourself"
    )


def mover_of(language: Language | None) -> Mover | None:
    if language is None or language.name not in MOVABLE:
        return None
    mover: Mover = import_module(f"{__package__}.{language.name}").MOVER
    return mover
