"""Lua.

This file has its switches and its rules for edits. For its syntax, start with `lowering.py`.
"""

import posixpath
import re
from collections import defaultdict
from functools import cached_property

from lodemap_index.languages.mention_rules import DOC_TYPE, MentionRules
from lodemap_index.languages.rules import EditRules, word_set
from lodemap_index.languages.spec import Language, Missing, Modules
from lodemap_index.model.declarations import WHOLE

_ROOTS = ("", "lua", "src", "lib")


def _module_name(path: str) -> str:
    return re.sub(r"(/init)?\.lua$", "", path).replace("/", ".")


class RequiredFiles(Modules):
    def find(self, importer: str, specifier: str) -> str | Missing:
        """The search path is set at run time, so the usual roots around the importer stand in."""
        stem, folder = specifier.replace(".", "/"), importer
        while folder:
            folder = posixpath.dirname(folder)
            for root in _ROOTS:
                for ending in ".lua", "/init.lua":
                    path = posixpath.join(folder, root, stem + ending)
                    if path in self.tree.paths and path != importer:
                        return path
        dotted = specifier.replace("/", ".")
        namesakes = self._by_last_name.get(dotted.rpartition(".")[2], ())
        fitting = [p for p in namesakes if f".{_module_name(p)}".endswith(f".{dotted}")]
        if not (fitting := [path for path in fitting if path != importer]):
            return Missing.LIBRARY
        return fitting[0] if len(fitting) == 1 and "." in dotted else Missing.UNKNOWN

    @cached_property
    def _by_last_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self.tree.files(self.language):
            paths[_module_name(path).rpartition(".")[2]].append(path)
        return paths


LANGUAGE = Language(
    name="lua",
    package=__name__,
    dialects={"lua": (".lua",)},
    interpreters={"lua": "lua", "luajit": "lua"},
    distributions=("tree-sitter-lua",),
    modules=RequiredFiles,
    module_name=_module_name,
    implied_names=lambda text: [WHOLE],
    mention_rules=MentionRules(code_in_comments=lambda dialect: DOC_TYPE),
    edit_rules=EditRules(
        trusts_grammar=lambda text: True,
        comment_marks=lambda dialect: [("--", "")],
        comment=re.compile(rb"--[^\n]*"),
        counts_arguments=False,
        reserved=word_set(
            "and break do else elseif end false for function goto if in local nil not or repeat"
            " return then true until while"
        ),
        implicit_members=re.compile(r"__\w+"),
    ),
)
