"""Python.

This file has its switches, and its rules for edits and tests. For syntax, start with `lowering.py`.
"""

import inspect
import keyword
import re

from lodemap_index.languages.mention_rules import MentionRules
from lodemap_index.languages.python import compiler_checks, library_names, notebooks
from lodemap_index.languages.python.drivers import DRIVERS, KEPT_CLIENT
from lodemap_index.languages.python.manifests import MANIFESTS
from lodemap_index.languages.python.modules import PythonModules
from lodemap_index.languages.rules import HASH, HASH_COMMENT, EditRules, TestRules, word_set
from lodemap_index.languages.spec import Language

_QUOTED = re.compile(r"""(?s)[a-zA-Z]*(\"{3}|'{3}|"|')(.*)\1""")


def _module_name(path: str) -> str:
    return re.sub(r"(^|/)__init__$", "", re.sub(r"\.\w+$", "", path)).replace("/", ".")


def _clean_doc(literal: str) -> str:
    quoted = _QUOTED.fullmatch(literal)
    return inspect.cleandoc(quoted[2] if quoted else literal)


def _is_test_class(name: str, before: str, bases: str) -> bool:
    return name.startswith("Test") or "Test" in bases or ("Test" in name and "(" in bases)


_CODE_IN_COMMENT = re.compile(rb"(?m)^[ \t]*(?:>>>|\.\.\.) .*|\A# type: (?!ignore).*")
"""A doctest, or a type comment."""

LANGUAGE = Language(
    name="python",
    package=__name__,
    prelude="prelude.py.txt",
    dialects={"python": (".py", ".pyi", ".pyw"), notebooks.NOTEBOOK: (".ipynb",)},
    notebook_dialect=notebooks.NOTEBOOK,
    refine_dialect=notebooks.refine,
    interpreters={"python": "python", "pypy": "python"},
    distributions=("tree-sitter-python",),
    modules=PythonModules,
    installed="PythonInstalled",
    manifests=MANIFESTS,
    module_name=_module_name,
    clean_doc=_clean_doc,
    hidden_from_star=lambda name: name.startswith("_"),
    constructors=("__init__", "__new__"),
    call_member="__call__",
    protocols={
        "element": (
            ("__iter__", "__next__"),
            ("__aiter__", "__anext__", "await"),
            ("__getitem__",),
        ),
        "awaited": (("__awaited__",), ("__await__", "__returned__")),
        "pointee": (("__yielded__",),),
        "entered": (("__enter__",), ("__aenter__",)),
        "item": (("__getitem__",),),
    },
    descriptor_member="__get__",
    fallback_member="__getattr__",
    sequence="tuple",
    record="NamedTuple",
    keyed="_Keyed",
    string="str",
    class_of_constant=lambda text: {"T": "bool", "F": "bool", '"': ""}.get(text[0], "int"),
    awaitable="Awaitable",
    universal={"instance": "object", "class": "type", "function": "FunctionType"},
    nominal=True,
    promotions={("int", "float"), ("int", "complex"), ("float", "complex"), ("bool", "float")},
    keyword_arguments=True,
    keyword_mark="=",
    siblings=True,
    mention_rules=MentionRules(
        regions=lambda dialect: "(expression_statement . (string) @comment .)",
        code_in_comments=lambda dialect: _CODE_IN_COMMENT,
        inert_annotations=re.compile(
            r"(\w+\.)*(staticmethod|classmethod|(cached_|abstract|class)?property|setter|getter|deleter"
            r"|abstractmethod|overload|override|final|wraps|(lru_)?cache|(async)?contextmanager"
            r"|dataclass|total_ordering|runtime_checkable|unique|deprecated|no_type_check"
            r"|patch(\.\w+)?|skip\w*|mark\.\w+|override_settings)"
        ),
    ),
    edit_rules=EditRules(
        trusts_grammar=lambda text: True,
        has_compiler=True,
        comment_marks=lambda dialect: [HASH],
        decorator=re.compile(rb"@[ \t]*[\w.\x80-\xff]*"),
        comment=HASH_COMMENT,
        indentation_is_syntax=True,
        error_in=compiler_checks.error_in,
        loaded_text=compiler_checks.loaded_text,
        record=re.compile(rb"\b(?:dataclass|define|frozen|attrs?|NamedTuple|BaseModel|Struct)\b"),
        structural_type=re.compile(rb"\bProtocol\b"),
        repeated_name=re.compile(
            rb"\s*=\s*(?:\w+\.)?(?:TypeVar|TypeVarTuple|ParamSpec|NewType|TypeAliasType|TypedDict"
            rb"|NamedTuple|namedtuple|\w*Enum|\w*Flag)\(\s*[\"']"
        ),
        unnamed_until=compiler_checks.unnamed_until,
        reserved=frozenset(keyword.kwlist),
        implicit_members=library_names.IMPLICIT_MEMBERS,
        metaclass_mark="metaclass",
        is_found_by_name=library_names.is_found_by_name,
        library_has=library_names.library_has,
        named_heirs=re.compile(r"\b(?:(?:SQL|MPTT|TimeStamped)?Model|Document|Abstract\w*User)$"),
        derived_names=library_names.derived_names,
        serialisers=word_set("asdict _asdict vars __dict__"),
        enum_lookups=word_set("name __members__"),
        indifferent_calls=re.compile(
            r"isinstance|issubclass|print|id|hash|callable|(has|set|del)attr|super|format|all|any"
            r"|(\w+\.)?(assert\w*|raises|wraps|debug|info|warning|error|exception)"
            r"|(\w+\.)?(object|evolve|parametrize|param)"
        ),
        keyword_holders=word_set("dict update SimpleNamespace Namespace Mock MagicMock"),
    ),
    test_rules=TestRules(
        file_pattern=r"(^|/)(tests?_[^/]*|tests|conftest)\.py$",
        is_test_class=_is_test_class,
        only_in_test_classes=True,
        has_parameter_ids=True,
        has_docstrings=True,
        main_guard=re.compile(rb"""if +__name__ *== *["']__main__["']"""),
        drivers=DRIVERS,
        kept_client=KEPT_CLIENT,
        folder_setup="conftest.py",
        before_settings=r"""(SETTINGS_MODULE["',:= ]+|--(ds|settings)[= ]|[ "']-p )""",
        package_file="__init__.py",
        calls_only_by_name=True,
        special_method=re.compile(r"__\w*__"),
        module_word=lambda path: _module_name(path).rpartition(".")[2],
        cache_decorator=re.compile(r"(?s)\A(?!.*cached_property).*?@\S*(cache|memoi[sz]e|once)"),
        cache_store=re.compile(
            r"(?m)^\s*global\s|\b(\w+)(?:\[.*\] *=[^=]|\.setdefault\()|\bcls\.\w+ *=[^=]"
        ),
    ),
)
