"""What editing and test selection have to know of a language, beyond its facts.

Each language gives its rules in its own folder, as part of its `LANGUAGE`. The defaults do for a
new one.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from lodemap_index.model.declarations import Symbol

AT_DECORATOR = re.compile(rb"@(?!interface\b)[\w$.:\x80-\xff]+")
HASH_ATTRIBUTE = re.compile(rb"#(?=\[)")
HASH_COMMENT = re.compile(rb"#[^\n]*")
SLASHES, STARS, HASH = ("//", ""), ("/*", "*/"), ("#", "")
DOLLAR_NAME = re.compile(r"(?!\d)[\w$]+")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True, kw_only=True)
class EditRules:
    decorator: re.Pattern[bytes] | None = None
    """The start of a decorator or an attribute, up to any brackets."""
    comment: re.Pattern[bytes] = re.compile(rb"//[^\n]*|/\*(?s:.*?)\*/")
    indentation_is_syntax: bool = False
    """Whether indentation closes a block, and a string that is a statement documents."""
    error_in: Callable[[bytes], tuple[int, str] | None] = lambda text: None
    """The line and the message of a syntax error that the grammar lets pass."""
    has_compiler: bool = False
    """Whether `error_in` is the language's own compiler."""
    trusts_grammar: Callable[[bytes], bool] = lambda text: False
    """Whether the grammar so seldom fails on valid code that an editor is shown all its errors."""
    loaded_text: Callable[[bytes], str | None] | None = None
    """If a file declares its own encoding: its text as the language reads it, if that can."""
    comment_marks: Callable[[str], Sequence[tuple[str, str]]] = lambda dialect: (SLASHES, STARS)
    """What opens and closes a dialect's comments, the usual form first. Notes are typed in one."""
    accepts_any_text: bool = False
    """Whether there is no such thing as a syntax error."""
    only_declares: bool = False
    """Whether a statement outside any function is an error, which the grammar lets pass."""
    record: re.Pattern[bytes] | None = None
    """Found in the head of a class whose fields are its constructor's parameters."""
    unnamed_until: Callable[[bytes], int] = lambda signature: 0
    """The offset in a signature before which no parameter can be given by name."""
    counts_arguments: bool = True
    """Whether the facts hold a function's parameters and a call's arguments."""
    awaits_any_value: bool = False
    """Whether it does no harm to await what is no promise."""
    awaits_unmarked: bool = False
    """Whether a call of an async function looks like any other."""

    name: re.Pattern[str] = re.compile(r"[^\W\d]\w*")
    sigils: str = ""
    """What may stand before a name without being part of it."""
    reserved: frozenset[str] = frozenset()
    members_may_be_reserved: bool = False
    repeated_name: re.Pattern[bytes] | None = None
    """What lies between a declared name and a string that has to repeat it."""
    shorthands: frozenset[str] = frozenset()
    """The nodes where one word is both a key and a variable."""
    is_public: Callable[[str], bool] = lambda name: True
    """Whether other folders can see a name."""
    implicit_members: re.Pattern[str] | None = None
    """Those that the language or its library may ask for, although no base declares them."""
    open_scope: str = ""
    """The merge key of the files whose interfaces add to any library's of the same name."""
    structural_type: re.Pattern[bytes] | None = None
    """Found in the head of a type that any other satisfies by having its members."""
    overrides_are_marked: bool = False
    """Whether every override and implementation says that it is one."""
    overrides_in_blocks: bool = False
    """Whether it says so by standing in an extension that has a base."""
    override_mark: str = ""
    """The word with which a project may choose to mark its overrides."""
    metaclass_mark: str = ""
    """The word with which a class names its metaclass."""
    names_its_file: bool = False
    """Whether a top-level type belongs in a file of its name."""
    renames_its_file: bool = False
    """Whether that file can follow the type's name, since no code names files."""
    imports_collide_in_package: bool = False
    """Whether a package cannot declare a name under which one of its files imports something."""
    backing_prefix: str = ""
    """What stands before a property's name in that of the field which it reads."""
    unnamed_element: str = ""
    """The element of an annotation that can be given without its name."""

    # The names that code outside the workspace goes by
    implicit_fields: re.Pattern[str] | None = None
    """As `implicit_members`, for a compiled language's fields."""
    accessors: re.Pattern[str] | None = None
    """The methods that libraries take for properties."""
    is_found_by_name: Callable[[str, str], bool] = lambda path, name: False
    """Whether the language or a framework looks for a top-level name in a file."""
    library_has: Callable[[str, str], bool | None] = lambda full_name, member: None
    """Whether a library's type has a member, if that is known."""
    named_heirs: re.Pattern[str] | None = None
    """Found in the libraries' bases that make other names from a subclass's."""
    derived_names: Callable[[str, str], Sequence[str]] = lambda owner, name: ()
    """The other words that stand for a name, given the name of its type if it is a member."""
    serialisers: frozenset[str] = frozenset()
    """The libraries' functions that go by the names of the fields of what they are given."""
    parsers: frozenset[str] = frozenset()
    """Those that return data from outside, which the code around them gives a type."""
    enum_lookups: frozenset[str] = frozenset()
    """The members of an enum that give a constant's name, or take one."""
    outer_name: re.Pattern[bytes] | None = None
    """Found in the declaration of a field whose own name serialisers do not use."""
    indifferent_calls: re.Pattern[str] | None = None
    """The libraries' functions that ask nothing of an argument but its implicit members."""
    keyword_holders: frozenset[str] = frozenset()
    """Those that keep any keywords, as keys or as attributes."""


def is_named_test(path: str, symbol: Symbol, head: str) -> bool:
    return symbol.name.startswith("test") and not re.search(r"@[\w.]*fixture\b", head)


def is_marked_by(mark: str) -> Callable[[str, Symbol, str], bool]:
    """For tests that an attribute or an annotation marks."""
    return lambda path, symbol, head: bool(re.search(mark, head))


def is_junit_test(path: str, symbol: Symbol, head: str) -> bool:
    """JUnit 3 goes by the name, and later versions by an annotation."""
    is_marked = re.search(r"@(\w+\.)*(\w*Test|TestFactory|TestTemplate)\b", head)
    return symbol.name.startswith("test") or bool(is_marked)


def is_test_subclass(name: str, before: str, bases: str) -> bool:
    return "abstract" not in before and "Test" in name and "Test" in bases


@dataclass(frozen=True)
class Driver:
    """A way for a test to run the program without naming the code that it runs."""

    kind: Literal["client", "container", "command", "process", "network", "browser"]
    """The first three work in the test's own process: an HTTP client that calls the application,
    a framework that starts it, and a runner of its commands."""
    sign: str
    """A regex for the code that does so. At the top level, it stands for its whole file."""
    needs: str = ""
    """Words, one of which some code of the workspace has to hold for the sign to count."""
    runner: str = ""
    """The program that runs such tests, if the project's usual one does not."""


JVM_DRIVERS = (
    Driver(
        "container",
        r"@(\w+\.)*(SpringBootTest|Web(Mvc|Flux)Test|Data\w+Test|(Jdbc|Jooq|Json|GraphQl)Test"
        r"|RestClientTest|ContextConfiguration|SpringJUnit\w*Config|Quarkus(Main)?Test"
        r"|MicronautTest|HelidonTest|CucumberContextConfiguration)\b"
        r"|\b(SpringRunner|SpringExtension|Arquillian\w*)(\.|::)class|\bSpringApplication\.run\("
        r"|(?<![.\w])(Dropwizard\w+(Extension|Rule)|GuiceOne\w+|WithApplication)\b",
    ),
    Driver(
        "client",
        r"(?<![.\w])(MockMvc\w*|WebTestClient|RestTestClient|TestRestTemplate|JerseyTest"
        r"|JavalinTest|ScalatestRouteTest|(with)?[tT]estApplication)\b",
    ),
    Driver("command", r"\bCommandLine\(", needs="picocli"),
    Driver(
        "process",
        r"\bProcessBuilder\((?!\s*\"git\b)|getRuntime\(\)\s*\.exec\(|@Quarkus\w*IntegrationTest\b",
    ),
    Driver("network", r"\bio\.restassured\b|\bHttpClient\.new\w+\(|\.openConnection\("),
    Driver("browser", r"\b(openqa\.selenium|microsoft\.playwright|codeborne\.selenide)\b"),
)


@dataclass(frozen=True, kw_only=True)
class TestRules:
    # Finding tests
    file_pattern: str = ""
    """A regex for the paths of test files, besides those that `files/is_test.py` knows."""
    is_test: Callable[[str, Symbol, str], bool] = is_named_test
    """Of a function, given its file and its head: its decorators, attributes and modifiers."""
    doc_mark: re.Pattern[str] | None = None
    """Found in the documentation of a function, it makes that a test."""
    is_test_class: Callable[[str, str, str], bool] | None = None
    """Given a class's name, and its signature before and after that. Subclasses run its tests."""
    only_in_test_classes: bool = False
    """Whether a test that is nested in anything else is not run."""
    plain_title: re.Pattern[str] | None = None
    """Matches a call that declares a test, if the runner reports its title as it is written."""
    has_inline_tests: bool = False
    """Whether tests stand in any file, under their modules' names, and docs' examples are run."""
    has_parameter_ids: bool = False
    """Whether `name[parameters]` names one case of a test."""

    # Reading a change
    is_directive: Callable[[bytes, bytes, int], bool] = lambda comment, text, start: False
    """Whether a compiler or a test runner obeys a comment, given the text and its offset there."""
    has_docstrings: bool = False
    main_guard: re.Pattern[bytes] | None = None
    """The start of a statement that runs only when its file is run as a program."""
    reexport: re.Pattern[bytes] | None = None
    """Ends where a name stands that is only passed on, in an export or a `require`."""

    # Following it to the tests
    folder_setup: str = ""
    """The name of the file that sets up every test beside and below it."""
    before_settings: str = ""
    """A regex for what precedes the name of a module that is loaded before any test."""
    package_file: str = ""
    """The name of the file that makes its folder a package."""
    loads_folders: bool = False
    """Whether the files of a folder are initialised together."""
    calls_only_by_name: bool = False
    """Whether a method that nothing names is not run, unless a base or a decorator calls it."""
    special_method: re.Pattern[str] | None = None
    """The methods that operators call. With it, a method is reached by way of its class's users."""
    module_word: Callable[[str], str] | None = None
    """Given a module's path, the word that a file has to hold to use its functions."""
    cache_decorator: re.Pattern[str] | None = None
    cache_store: re.Pattern[str] | None = None
    """Code that keeps a result for later calls; a group is the variable that holds it."""

    # Tests that drive the program from outside
    drivers: Sequence[Driver] = ()
    kept_client: str = ""
    """A regex for a line that only makes a client and keeps it in a field, named by a group."""
