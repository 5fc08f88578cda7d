"""The plain data that answers carry, and the symbols of a file.

Every command loads this, so a name's module is loaded only when the name is asked for.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lodemap_index.architecture.model import (
        WIKI_MARK,
        Architecture,
        Area,
        Community,
        Cycle,
        EntryPoint,
        Link,
        Surprise,
        SymbolNode,
        Unused,
    )
    from lodemap_index.model.declarations import (
        CLASS_KINDS,
        DATA_KINDS,
        FUNCTION_KINDS,
        MODULE_BINDING,
        Symbol,
        SymbolKind,
    )
    from lodemap_index.model.exprs import NONE
    from lodemap_index.model.facts import Role
    from lodemap_index.model.locations import Declaration, Location, Package, printable, shortened
    from lodemap_index.model.outline import Outline
else:
    _LIGHTEST_FIRST = (
        "model.locations",
        "model.declarations",
        "architecture.model",
        "model.facts",
        "model.outline",
    )

    def __getattr__(name: str) -> object:
        for source in () if name.startswith("_") else _LIGHTEST_FIRST:
            if hasattr(module := import_module(f"lodemap_index.{source}"), name):
                return getattr(module, name)
        raise AttributeError(name)
