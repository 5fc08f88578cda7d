"""Rust's crates and the names of its prelude, for completion."""

from collections.abc import Iterable

from lodemap_index.languages.listing import Listing
from lodemap_index.languages.rust import standard
from lodemap_index.languages.rust.modules import CRATES, STANDARD, RustModules
from lodemap_index.languages.rust.name_rules import COMMON
from lodemap_index.languages.spec import PACKAGE


class RustListing(Listing):
    modules: RustModules

    def children(self, module: str) -> Iterable[str]:
        kind, _, home = module.removeprefix(PACKAGE).partition(" ")
        return [*STANDARD, *self.modules.cargo.names(home)] if kind == CRATES else ()

    def standard_names(self) -> Iterable[str]:
        return [*standard.UNIMPORTED, *standard.PRIMITIVES, *standard.MACROS]

    def importable_names(self) -> Iterable[str]:
        return [name for names in COMMON.values() for name in names.split()]


LISTING = RustListing
