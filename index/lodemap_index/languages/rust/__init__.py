"""Rust."""

import re

from lodemap_index.languages.rust.modules import RustModules, declared_modules
from lodemap_index.languages.spec import Language


def _module_name(path: str) -> str:
    inside = re.sub(r"(^|/)(mod|lib|main)$", "", path.removesuffix(".rs"))
    return (
        ".".join(step for step in inside.replace("-", "_").split("/") if step != "src") or "crate"
    )


LANGUAGE = Language(
    name="rust",
    package=__name__,
    prelude="prelude.rs.txt",
    dialects={"rust": (".rs",)},
    distributions=("tree-sitter-rust",),
    modules=RustModules,
    manifests=("Cargo.toml",),
    module_name=_module_name,
    packages=declared_modules,
    forwarding_member="deref",
    extends_types=True,
    extension_hint="impl",
    protocols={
        "element": (("into_iter", "next", "__try"), ("next", "__try")),
        "entered": (("__try",),),
        "item": (("index",),),
    },
    static=True,
    root="_Any",
    sequence="_Tuple",
    string="_Text",
    primitives=("_Text", "_Character", "_Truth", "_Number"),
)
