"""What the rest of the index knows of a language."""

import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Final, Protocol

from lodemap_index.languages.mention_rules import MentionRules
from lodemap_index.languages.rules import EditRules, TestRules
from lodemap_index.lowering.comments import clean_comment
from lodemap_index.model.declarations import CALL, CONSTRUCT, Symbol

PRELUDE: Final = "(prelude)"
"""The path under which a language's prelude is known."""
PACKAGE: Final = "\0"
"""Starts the name of a module that is no file but has parts in many, as no path does."""
COMPILED_AS: Final = "(compiled) "
"""In a scope, starts the name that an annotation gives a declaration, or the file's class."""


def is_library(module: str) -> bool:
    """A library's files have absolute paths, and the names of its packages go on with one."""
    path = module.removeprefix(PACKAGE)
    return path.startswith("/") or (sys.platform == "win32" and path[1:3] == ":/")


class Missing(Enum):
    """Why an import leads to no file."""

    LIBRARY = "library"
    """It is the standard library's or a declared dependency's, or no file here could answer it."""
    UNKNOWN = "unknown"
    """It may be ours, so the names that come through it are possible uses."""


class FileTree(Protocol):
    """The indexed files, as module lookup sees them."""

    @property
    def name(self) -> str:
        """The name of the root folder."""

    @property
    def paths(self) -> Collection[str]: ...

    def text(self, path: str) -> str:
        """Only for the language's manifests."""

    def files(self, language: "Language") -> Mapping[str, tuple[str, ...]]:
        """A language's files, each with what `Language.packages` found in it."""

    def peers(self, language: "Language") -> Sequence["Language"]:
        """The other languages of its platform that have files here."""


class Modules:
    """Module lookup in one snapshot. A module is a file, a folder, the prelude or a package."""

    def __init__(self, tree: FileTree, language: "Language") -> None:
        self.tree, self.language = tree, language

    def find(self, importer: str, specifier: str) -> str | Missing:
        return Missing.LIBRARY

    def group(self, importer: str, specifier: str) -> Sequence[str]:
        """The modules that one specifier stands for, such as a project's implicit imports."""
        return ()

    def child(self, module: str, name: str) -> str | Missing | None:
        """The sub-module that `module.name` stands for."""
        return None

    def broken_manifests(self, folder: str) -> Mapping[str, str]:
        """The manifests that bear on a folder's imports and cannot be parsed, with the causes."""
        return {}

    def parts(self, package: str) -> tuple[str, Collection[str]]:
        """The key under which files share names with a package, and the files that may do so."""
        return "", ()

    def is_out_of_sight(self, package: str) -> bool:
        """Whether no manifest says that the importer sees a package, though it may."""
        return False

    def is_variant(self, path: str) -> bool:
        """Whether a file is left out of the usual build, so that its twins come first."""
        return False

    def may_extend(self, path: str, declared_in: str) -> bool:
        """Whether a file can add members to a type that another declares. It has to be quick."""
        return True

    def sees(self, path: str, other: str) -> bool:
        """A slower test, for the few files that do extend a type of that name."""
        return True


@dataclass(frozen=True, kw_only=True)
class Semantics:
    """The ways in which compiled languages differ from scripts, which the defaults are for."""

    static_types: bool = False
    """Whether values keep to their declared types, so that a library's type is never ours."""
    explicit_declarations: bool = False
    """Whether an assignment never declares, and two declarations of a name are two things."""
    strict_spaces: bool = False
    """Whether a type, a value and a function of one name never stand in for each other."""
    types_in_expressions: bool = False
    """Whether an alias, a type parameter or an interface can be called or have statics taken."""
    checked_overrides: bool = False
    """Whether nothing overrides a private member, or one in another part of its own type."""
    bare_members: bool = False
    """Whether a bare name may be a member, as of an implicit receiver or an enum's import."""
    uses_without_imports: bool = False
    """Whether a file can use another that it does not import, and no value is a module."""
    numbered_fields: bool = False
    """Whether unpacking a value takes its members `0`, `1` and so on, where it has such."""


COMPILED: Final = Semantics(
    static_types=True,
    explicit_declarations=True,
    strict_spaces=True,
    types_in_expressions=True,
    checked_overrides=True,
    bare_members=True,
    uses_without_imports=True,
    numbered_fields=True,
)
"""A language that differs in one way takes `replace(COMPILED, ...)`."""


@dataclass(frozen=True, kw_only=True)
class Interop:
    """How a language meets the others of its platform, with which it shares its packages."""

    platform: str = ""
    scripts: tuple[str, ...] = ()
    """The endings of the files that are compiled apart, and so make no project a mixed one."""
    types: Mapping[str, str] = field(default_factory=dict)
    """The platform's name for each of its standard types. Of several, the most able is first."""

    # What it is compiled to
    accessors: Callable[[str], tuple[str, ...]] = lambda name: ()
    """The getter and the setter of a property."""
    properties: Callable[[str], Sequence[str]] = lambda method: ()
    """The properties that a method may be an accessor of. The last is sure to be compiled to it."""
    renames_on_compiling: str = ""
    """The annotation that gives other names, which lowering files under `COMPILED_AS`."""
    file_class: Callable[[str], str] = lambda path: ""
    """The class for what a file declares outside any."""
    object_suffix: str = ""
    """What follows a singleton's name in that of its class."""
    instance: str = ""
    """The field of that class which holds it."""

    # How it sees the others
    getters: Callable[[str], Sequence[str]] = lambda name: ()
    """The methods that it reads as a property of some name."""
    omits_brackets: bool = False
    """Whether it calls a method that takes nothing by its name alone."""

    def setter_for(self, accessor: str) -> str:
        return self.accessors(self.properties(accessor)[-1])[1]


@dataclass(frozen=True, eq=False, kw_only=True)
class Language:
    """A language's switches. Dialects that import each other share one."""

    name: str
    package: str
    """Holds the prelude and a `lowering` module, which only parsing imports."""
    dialects: Mapping[str, tuple[str, ...]]
    """Each grammar's name, and the extensions or whole file names that it reads."""
    distributions: tuple[str, ...]
    """The installed packages whose versions decide what a file's facts are."""
    prelude: str = ""
    """A file, in the first dialect, that declares the standard containers and wrappers."""
    interpreters: Mapping[str, str] = field(default_factory=dict)
    """For a program named after `#!`, its dialect."""
    refine_dialect: Callable[[str, str, bytes], str] = lambda dialect, name, text: dialect
    """For an extension that several dialects use, the one that a file is in; empty for none."""
    adopt: Callable[[str, bytes], str] | None = None
    """For a file whose extension is no language's, its dialect by path and text; empty for none."""
    notebook_dialect: str = ""
    """The one whose files are Jupyter notebooks, of which only the cells are read."""
    clean_doc: Callable[[str], str] = clean_comment
    ignores_case: bool = False
    """Whether a name may be spelled in any case; its lowering then folds every name."""
    is_program: bool = True
    """False for prose and style sheets, which have an outline and no names to resolve."""
    is_prose: bool = False
    """Whether its files are documents, whose symbols are sections."""
    is_private: Callable[[Symbol, bytes], bool] = lambda symbol, head: False
    """Whether other projects cannot use a symbol, although it is not marked as private."""
    mention_rules: MentionRules = field(default_factory=MentionRules)
    edit_rules: EditRules = field(default_factory=EditRules)
    test_rules: TestRules = field(default_factory=TestRules)

    # Modules
    modules: Callable[[FileTree, "Language"], Modules] = Modules
    installed: str = ""
    """The class that finds its libraries, in its `installed` module, which is imported late."""
    manifests: str = ""
    """A regex for the names of the files whose text module lookup may read."""
    module_name: Callable[[str], str] = lambda path: ""
    """The dotted name of the file at a path, where its packages do not give one."""
    packages: Callable[[bytes], Iterable[str]] = lambda text: ()
    """Without parsing, the packages that a text may add to. One too many does no harm."""
    implied_names: Callable[[bytes], Iterable[str]] = lambda text: ()
    """Names that a text uses without spelling them."""
    hidden_from_star: Callable[[str], bool] = lambda name: False
    global_key: str = ""
    """The one under which libraries share names that need no import. Their namesakes merge."""
    interop: Interop = field(default_factory=Interop)

    # Members
    constructors: tuple[str, ...] = (CONSTRUCT,)
    call_member: str = CALL
    descriptor_member: str = ""
    """The method by which an object stored in a class computes an attribute."""
    forwarding_member: str = ""
    """The method that gives the value on which missing members are looked for."""
    fallback_member: str = ""
    """The method by which an object makes up the members that it lacks."""
    separate_statics: bool = False
    """Whether a class and its instances have different members."""
    subscripts_members: bool = False
    """Whether `value["name"]` is `value.name`."""
    extends_types: bool = False
    """Whether a type's members or bases may be declared outside it, in extensions that name it."""
    extension_hint: str = ""
    """A word, or an implied name, of every file that may add members to a library's types."""
    implicit_traits: Sequence[str] = ()
    """The standard traits that are in scope everywhere. With any, `resolve/impls.py` applies."""
    sketched_results: Collection[str] = ()
    """The standard methods whose results are taken from the prelude, even where installed."""
    protocols: Mapping[str, tuple[tuple[str, ...], ...]] = field(default_factory=dict)
    """For a projection, the chains of methods that carry it out, in order of preference.

    The step `await` is no method, but awaits the result so far.
    """

    # Types
    semantics: Semantics = field(default_factory=Semantics)
    computed_types: bool = False
    """Whether types are compared by their members, and computed from other types."""
    structural: bool = False
    """Whether a type implements an interface by having its methods."""
    nominal: bool = False
    """Whether an installed class takes only its heirs, and a protocol what has all its members."""
    promotions: Collection[tuple[str, str]] = ()
    """Classes whose values pass for those of another, which is no base of theirs."""
    overloads: bool = False
    """Whether functions of one name are different things, chosen among by their arguments."""
    boxes: Mapping[str, str] = field(default_factory=dict)
    """Each primitive's class. With these, overloads and type arguments are chosen as in Java."""
    exact_generics: bool = False
    """Whether a generic overload is weighed with its inferred types, and so beats a conversion."""
    siblings: bool = False
    """Whether two overrides of one method share their uses, and not only each with that method."""
    keyword_arguments: bool = False
    """Whether a call can name parameters, or the fields of a class that has no constructor."""
    keyword_mark: str = ""
    """What completion puts after such a name."""

    # Classes of the prelude
    root: str = ""
    """The one whose members every value has."""
    sequence: str = ""
    """The one for `Items`."""
    record: str = ""
    """The one whose heirs unpack into their fields."""
    keyed: str = ""
    """The one whose heirs' fields are read as `value["name"]`."""
    string: str = ""
    """The one for a `Constant`."""
    class_of_constant: Callable[[str], str] = lambda text: ""
    """The one for a `Constant` that is no string."""
    universal: Mapping[str, str] = field(default_factory=dict)
    """For an `instance`, a `class` and a `function`, the installed class that has their members."""
    awaitable: str = ""
    """The one that an `async` function's result is wrapped in, where lowering leaves it bare."""
    primitives: Collection[str] = ()
    """Those that no null, and no value of an unrelated class, can be."""
