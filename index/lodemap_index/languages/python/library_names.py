"""The names by which Python, its standard library and the common frameworks find our code."""

import abc
import builtins
import collections
import collections.abc
import enum
import re

IMPLICIT_MEMBERS = re.compile(
    r"__\w+__|_(missing|ignore|order|generate_next_value|repr_\w+|fields)_"
    r"|read(into|lines?|able)?|writ(e|elines|able)|seek(able)?|tell|flush|fileno|isatty|keys"
    r"|(setup|teardown)(_method|_class)?|pytestmark"
)
_IN_ANY_MODULE = re.compile(
    r"__\w+__|pytest_\w+|pytestmark|collect_ignore(_glob)?|load_tests|(setUp|tearDown)Module"
    r"|(setup|teardown)_(module|function)|urlpatterns|app_name|handler[45]\d\d|lambda_handler"
)
_BY_FILE = (
    (re.compile(r"(^|/)(\w*settings\w*|config)(\.py$|/)"), re.compile(r"[A-Z][A-Z\d_]*")),
    (re.compile(r"(^|[/.])conf\.py$|(^|/)(migrations|versions)/"), re.compile(r"[^_]\w*")),
    (
        re.compile(r"(^|/)([aw]sgi|app|main|__init__)\.py$"),
        re.compile(r"app|application|(create|make)_app"),
    ),
    (re.compile(r"/commands/\w+\.py$"), re.compile("Command")),
    (re.compile(r"(^|/)templatetags/"), re.compile("register")),
)
_DJANGO_TEST_CASE = re.compile(
    r"assert(Redirects|(Not)?Contains|Form(Set)?Error|Template(Not)?Used|(Raises|Warns)Message"
    r"|(URL|HTML|JSON|XML|Query[sS]et)(Not)?Equal|FieldOutput|(Not)?InHTML|NumQueries)"
    r"|setUpTestData|(async_)?client(_class)?|fixtures|databases|available_apps|reset_sequences"
    r"|serialized_rollback|(modify_)?settings|_(pre_setup|post_teardown|fixture_\w+)"
)
_MODULES = {"": builtins, "collections": collections, "collections.abc": collections.abc}
_ABSTRACT = ("abc.ABC", "typing.TypedDict", "typing_extensions.TypedDict", "types.SimpleNamespace")


def is_found_by_name(path: str, name: str) -> bool:
    return bool(_IN_ANY_MODULE.fullmatch(name)) or any(
        files.search(path) and names.fullmatch(name) for files, names in _BY_FILE
    )


def library_has(full_name: str, member: str) -> bool | None:
    """The standard classes are asked, as this process has them too."""
    module, _, name = full_name.rpartition(".")
    if full_name == "abc.ABCMeta":
        return hasattr(abc.ABCMeta, member)
    if full_name in _ABSTRACT:
        return False
    if module in ("unittest", "django.test") and name.endswith("TestCase"):
        return _test_case_has(module, member)
    if module == "enum" and hasattr(enum, name):
        return member in ("name", "value") or hasattr(getattr(enum, name), member)
    if name in ("NamedTuple", "namedtuple"):
        return hasattr(tuple, member) or member in ("_asdict", "_replace", "_make", "_fields")
    home = collections.abc if module == "typing" else _MODULES.get(module)
    standard = getattr(home, name, None) if home else None
    return hasattr(standard, member) if isinstance(standard, type) else None


def _test_case_has(module: str, member: str) -> bool:
    import unittest

    if module == "django.test" and _DJANGO_TEST_CASE.fullmatch(member):
        return True
    return member == "runTest" or hasattr(unittest.IsolatedAsyncioTestCase(), member)


def derived_names(owner: str, name: str) -> list[str]:
    """Outside its class, `__secret` is spelled with the class's name."""
    is_mangled = owner and name.startswith("__") and not name.endswith("__")
    return [f"_{owner.lstrip('_')}{name}"] if is_mangled else []
