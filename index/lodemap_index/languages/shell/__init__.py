"""Shell scripts: sh, Bash, and as much of Zsh as reads like them.

This file has its switches and its rules for edits. For its syntax, start with `lowering.py`.
"""

import posixpath
import re

from lodemap_index.languages.rules import HASH, HASH_COMMENT, EditRules
from lodemap_index.languages.spec import Language, Missing, Modules
from lodemap_index.model.declarations import WHOLE


class SourcedFiles(Modules):
    def find(self, importer: str, specifier: str) -> str | Missing:
        """The folder that a script runs in is unknown, so its own and those above are tried."""
        folder = importer
        while folder:
            folder = posixpath.dirname(folder)
            if (path := posixpath.normpath(posixpath.join(folder, specifier))) in self.tree.paths:
                return path
        return Missing.UNKNOWN


LANGUAGE = Language(
    name="shell",
    package=__name__,
    dialects={"shell": (".sh", ".bash", ".zsh", ".ksh", ".bashrc", ".zshrc", ".bash_profile")},
    interpreters=dict.fromkeys(("sh", "bash", "zsh", "ksh", "dash", "ash"), "shell"),
    distributions=("tree-sitter-bash",),
    modules=SourcedFiles,
    implied_names=lambda text: [WHOLE],
    edit_rules=EditRules(
        comment_marks=lambda dialect: [HASH],
        comment=HASH_COMMENT,
        counts_arguments=False,
        name=re.compile(r"[^\W\d][\w:.-]*"),
    ),
)
