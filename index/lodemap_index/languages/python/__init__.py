"""Python."""

import inspect
import re

from lodemap_index.languages.python.modules import PythonModules
from lodemap_index.languages.spec import Language

_QUOTED = re.compile(r"""(?s)[a-zA-Z]*(\"{3}|'{3}|"|')(.*)\1""")


def _module_name(path: str) -> str:
    return re.sub(r"(^|/)__init__$", "", re.sub(r"\.\w+$", "", path)).replace("/", ".")


def _clean_doc(literal: str) -> str:
    quoted = _QUOTED.fullmatch(literal)
    return inspect.cleandoc(quoted[2] if quoted else literal)


LANGUAGE = Language(
    name="python",
    package=__name__,
    prelude="prelude.py.txt",
    dialects={"python": (".py", ".pyi", ".pyw")},
    interpreters={"python": "python", "pypy": "python"},
    distributions=("tree-sitter-python",),
    modules=PythonModules,
    module_name=_module_name,
    clean_doc=_clean_doc,
    hidden_from_star=lambda name: name.startswith("_"),
    constructors=("__init__", "__new__"),
    call_member="__call__",
    protocols={
        "element": (("__iter__", "__next__"), ("__aiter__", "__anext__"), ("__getitem__",)),
        "awaited": (("__awaited__",),),
        "pointee": (("__yielded__",),),
        "entered": (("__enter__",), ("__aenter__",)),
        "item": (("__getitem__",),),
    },
    descriptor_member="__get__",
    sequence="tuple",
    record="NamedTuple",
    string="str",
    keyword_arguments=True,
    siblings=True,
)
