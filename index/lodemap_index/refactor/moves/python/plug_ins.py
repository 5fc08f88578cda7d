"""The installed packages that import the workspace's own modules, and that no move can mend."""

import re

from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.refactor.moves.python.program import Program


class PlugIns:
    def __init__(self, program: Program) -> None:
        self._snapshot, installed = program.query.snapshot, program.query.installed(PYTHON)
        self._texts = [
            (library.name, installed.disk.manifest(path))
            for library in installed.dependents()
            for path in installed.sources(library)
        ]

    def doubt_about(self, path: str, name: str = "") -> str:
        """Of a module as it is before the move, or of one name in it. Empty if none takes it."""
        module = self._snapshot.module_name(path)
        package, _, word = map(re.escape, module.rpartition("."))
        imported = re.compile(
            rf"(?<![\w.]){re.escape(module)}\b|\bfrom {package} import (?:\([^)]*|.*)\b{word}\b"
        )
        named = re.compile(rf"\b{re.escape(name)}\b")
        users = {user for user, text in self._texts if imported.search(text) and named.search(text)}
        listed = " and ".join(sorted(users))
        return f"may be imported from its old place by the installed {listed}" if users else ""
