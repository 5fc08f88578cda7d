"""C#."""

from lodemap_index.languages.csharp import scanning
from lodemap_index.languages.csharp.modules import Namespaces
from lodemap_index.languages.spec import Language

LANGUAGE = Language(
    name="csharp",
    package=__name__,
    prelude="prelude.cs.txt",
    dialects={"csharp": (".cs", ".csx")},
    distributions=("tree-sitter-c-sharp",),
    clean_doc=scanning.clean_doc,
    modules=Namespaces,
    manifests=(".csproj", "Directory.Build.props", "Directory.Build.targets"),
    packages=scanning.namespaces,
    implied_names=scanning.implied_names,
    extension_hint=scanning.EXTENDS,
    protocols={"element": (("_element",),), "awaited": (("GetAwaiter", "GetResult"),)},
    static=True,
    overloads=True,
    exact_generics=True,
    keyword_arguments=True,
    root="Object",
    sequence="_Collection",
    string="String",
    primitives=frozenset(
        {"Boolean", "Char", "Byte", "SByte", "Single", "Double", "Decimal"}
        | {f"{sign}Int{size}" for sign in ("", "U") for size in (16, 32, 64)}
    ),
)
