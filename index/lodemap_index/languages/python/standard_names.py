"""The names that Python code commonly imports from the standard library."""

import sys

from lodemap_index.languages.name_rules import Import
from lodemap_index.languages.rules import word_set

_MEMBERS = {
    "abc": "ABC ABCMeta abstractmethod",
    "argparse": "ArgumentParser ArgumentTypeError",
    "base64": "b64decode b64encode urlsafe_b64decode urlsafe_b64encode",
    "bisect": "bisect_left bisect_right insort",
    "collections": "ChainMap Counter OrderedDict UserDict UserList defaultdict deque namedtuple",
    "collections.abc": "AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection"
    " Container Coroutine Generator Hashable Iterable Iterator Mapping MutableMapping"
    " MutableSequence MutableSet Sequence Sized",
    "concurrent.futures": "ProcessPoolExecutor ThreadPoolExecutor as_completed",
    "configparser": "ConfigParser",
    "contextlib": "AsyncExitStack ExitStack asynccontextmanager closing contextmanager nullcontext"
    " redirect_stderr redirect_stdout suppress",
    "contextvars": "ContextVar",
    "copy": "copy deepcopy",
    "dataclasses": "InitVar asdict astuple dataclass field is_dataclass",
    "datetime": "UTC date datetime time timedelta timezone tzinfo",
    "decimal": "Decimal InvalidOperation ROUND_HALF_UP",
    "enum": "Enum Flag IntEnum IntFlag StrEnum auto",
    "fnmatch": "fnmatch",
    "fractions": "Fraction",
    "functools": "cache cached_property cmp_to_key lru_cache partial reduce singledispatch"
    " total_ordering update_wrapper wraps",
    "getpass": "getpass",
    "glob": "glob",
    "hashlib": "md5 sha1 sha256 sha512",
    "heapq": "heapify heappop heappush",
    "http": "HTTPStatus",
    "importlib": "import_module",
    "io": "BytesIO StringIO TextIOWrapper",
    "itertools": "accumulate chain combinations dropwhile groupby islice pairwise permutations"
    " starmap takewhile zip_longest",
    "json": "JSONDecodeError JSONEncoder",
    "logging": "Logger getLogger",
    "math": "ceil floor isclose sqrt",
    "operator": "attrgetter itemgetter",
    "os": "PathLike environ getenv",
    "pathlib": "Path PurePath PurePosixPath",
    "pprint": "pformat pprint",
    "tempfile": "NamedTemporaryFile TemporaryDirectory mkdtemp",
    "textwrap": "dedent",
    "threading": "RLock Thread",
    "time": "monotonic perf_counter sleep time",
    "types": "FrameType MappingProxyType ModuleType SimpleNamespace TracebackType",
    "typing": "IO TYPE_CHECKING Annotated Any AnyStr BinaryIO ClassVar Concatenate Dict Final"
    " FrozenSet Generic List Literal NamedTuple Never NewType NoReturn NotRequired Optional"
    " ParamSpec Protocol Self Set TextIO Tuple Type TypeAlias TypeGuard TypeVar TypedDict Union"
    " Unpack assert_never cast get_args get_origin get_type_hints overload runtime_checkable",
    "unittest": "TestCase mock",
    "unittest.mock": "ANY AsyncMock MagicMock Mock patch",
    "urllib.parse": "parse_qs parse_qsl quote_plus unquote urlencode urljoin urlparse urlsplit"
    " urlunparse urlunsplit",
    "urllib.request": "urlopen",
    "uuid": "UUID uuid4",
    "weakref": "WeakKeyDictionary WeakSet WeakValueDictionary",
    "zipfile": "ZipFile",
    "zoneinfo": "ZoneInfo",
}
_SUBMODULES = word_set(
    "collections.abc concurrent.futures email.message email.utils http.client http.cookies"
    " http.server importlib.metadata importlib.resources importlib.util logging.config"
    " logging.handlers unittest.mock urllib.error urllib.parse urllib.request xml.dom.minidom"
    " xml.etree.ElementTree"
)
"""Those that importing their package does not load."""
_USUALLY_VARIABLES = word_set("cmd code this token symbol parser site chunk test user trace wave")
"""Modules that a forgotten variable is more likely to be."""


def imports_of(name: str) -> list[Import]:
    found = [Import(home, (name,), name) for home, own in _MEMBERS.items() if name in own.split()]
    if name in sys.stdlib_module_names and name not in _USUALLY_VARIABLES and name[0] != "_":
        found.append(Import(name, (), name))
    return found


def importable() -> list[str]:
    names = [*" ".join(_MEMBERS.values()).split(), *sys.stdlib_module_names]
    return [name for name in names if name[0] != "_" and name not in _USUALLY_VARIABLES]


def submodules_of(package: str) -> list[str]:
    return sorted(module for module in _SUBMODULES if module.startswith(f"{package}."))
