"""What lowering a Scala file keeps track of."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from tree_sitter import Node

from lodemap_index.lowering.closures import ClosureWalker

_OBJECT = re.compile(rb"\bobject +(\w+)")
_CASE_CLASS = re.compile(rb"\b(?:case +class|enum) +(\w+)")
_PARAMETERLESS = re.compile(rb"\bdef +(\w+) *[:=]")


class ScalaWalker(ClosureWalker):
    def __init__(
        self,
        data: bytes,
        handlers: Mapping[str, Callable[[Any, Node], int]],
        contextual: Mapping[str, Callable[[Any, Node, int], int]],
    ) -> None:
        super().__init__(data, handlers, contextual)
        self.data_names = {name.decode() for name in _PARAMETERLESS.findall(data)}
        self.objects = {name.decode() for name in _OBJECT.findall(data)}
        self.case_classes = {name.decode() for name in _CASE_CLASS.findall(data)}
        """Companions share a name and a file, and each leaves some uses of it to the other."""
        self.package = ""
        self.placeholders: dict[int, int] = {}
        """For the offset of a `_`, the value of the parameter that it stands for."""
