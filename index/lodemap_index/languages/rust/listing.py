"""Rust's crates and the names of its prelude, for completion."""

from collections.abc import Collection, Iterable

from lodemap_index.languages.listing import Listing
from lodemap_index.languages.rust import standard
from lodemap_index.languages.rust.installed import RustInstalled
from lodemap_index.languages.rust.modules import CRATES, MACROS, STANDARD, RustModules
from lodemap_index.languages.rust.name_rules import COMMON
from lodemap_index.languages.spec import PACKAGE, is_library


class RustListing(Listing):
    modules: RustModules
    installed: RustInstalled

    def parts(self, package: str) -> tuple[str, Collection[str]]:
        if is_library(package):
            return MACROS, self.installed.exporters(package)
        return super().parts(package)

    def children(self, module: str) -> Iterable[str]:
        kind, _, home = module.removeprefix(PACKAGE).partition(" ")
        return [*STANDARD, *self.modules.cargo.names(home)] if kind == CRATES else ()

    def standard_names(self) -> Iterable[str]:
        return [*standard.UNIMPORTED, *standard.PRIMITIVES, *standard.MACROS]

    def keywords_after(self, text: bytes) -> Iterable[str]:
        return ["await"] if text.endswith(b".") and b"async" in text else []

    def importable_names(self) -> Iterable[str]:
        return [name for names in COMMON.values() for name in names.split()]


LISTING = RustListing
