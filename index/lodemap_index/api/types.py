"""The plain data that answers carry, and the symbols of a file. It is light to load."""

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
