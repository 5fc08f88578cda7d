"""Module lookup that notes each answer, so that it can be asked again when files come and go."""

from collections.abc import Callable, Collection, Sequence, Set
from typing import Any

from lodemap_index.languages.spec import Language, Missing, Modules
from lodemap_index.resolve.evaluator import Evaluator
from lodemap_index.resolve.inputs import Input, Key
from lodemap_index.resolve.memo import Memo


class AskedModules(Modules):
    def __init__(self, modules: Modules, reader: Evaluator) -> None:
        super().__init__(modules.tree, modules.language)
        self._modules, self._reader = modules, reader

    def _ask(self, method: str, *arguments: str) -> Any:
        self._reader.read(Input.MODULES, arguments[0])
        known, question = self._reader.memo.module_answers, (self.language, method, arguments)
        if question not in known:
            known[question] = getattr(self._modules, method)(*arguments)
        return known[question]

    def find(self, importer: str, specifier: str) -> str | Missing:
        found: str | Missing = self._ask("find", importer, specifier)
        return found

    def group(self, importer: str, specifier: str) -> Sequence[str]:
        found: Sequence[str] = self._ask("group", importer, specifier)
        return found

    def child(self, module: str, name: str) -> str | Missing | None:
        found: str | Missing | None = self._ask("child", module, name)
        return found

    def parts(self, package: str) -> tuple[str, Collection[str]]:
        found: tuple[str, Collection[str]] = self._ask("parts", package)
        return found

    def is_out_of_sight(self, package: str) -> bool:
        return bool(self._ask("is_out_of_sight", package))

    def is_variant(self, path: str) -> bool:
        return bool(self._ask("is_variant", path))

    def may_extend(self, path: str, declared_in: str) -> bool:
        return bool(self._ask("may_extend", path, declared_in))

    def sees(self, path: str, other: str) -> bool:
        return bool(self._ask("sees", path, other))


def other_answers(
    memo: Memo, modules_of: Callable[[Language], Modules], removed: Set[str]
) -> set[Key]:
    """Put a memo's questions to the lookup of another layout, and drop the answers that differ."""
    changed: set[Key] = set()
    for question, earlier in list(memo.module_answers.items()):
        language, method, arguments = question
        is_moot = not removed.isdisjoint(arguments)
        if is_moot or getattr(modules_of(language), method)(*arguments) != earlier:
            del memo.module_answers[question]
            changed.add((Input.MODULES, arguments[0]))
    return changed
