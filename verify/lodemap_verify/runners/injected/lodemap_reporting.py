"""What the scripts for pytest, unittest and Django share.

They run in the project's interpreter, so they keep to Python 3.8 and its standard library.
"""

import contextlib
import importlib._bootstrap as bootstrap
import json
import os
import sys
import warnings

_HERE = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(_HERE, "order.json"), encoding="utf-8") as _file:
    ORDER = json.load(_file)
ROOT = ORDER["root"] + os.sep
WANTED = frozenset(ORDER["tests"])
IMPORT = "(import)"

_OWNER = os.getpid()
_LOG = os.open(os.path.join(_HERE, f"events-{_OWNER}"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
# Tests patch these.
_write, _getpid, _dumps, _realpath = os.write, os.getpid, json.dumps, os.path.realpath
_SHELLS = ("python", "pypy", "sh", "bash", "zsh", "cmd", "env", "uv", "make")

if os.environ.get("NO_COLOR") == "":  # Many libraries only ask whether it is there.
    del os.environ["NO_COLOR"]


def emit(event, **fields):
    if _getpid() == _OWNER:  # A forked test goes on through the runner's code too.
        data = (_dumps({"event": event, **fields}) + "\n").encode()
        while data:
            data = data[_write(_LOG, data) :]


def relative(path):
    """The workspace's name for one of its files; None for any other."""
    path = os.fspath(path)
    path = path if path.startswith(ROOT) else _realpath(path)
    is_ours = path.startswith(ROOT) and "site-packages" not in path[len(ROOT) :]
    return path[len(ROOT) :].replace(os.sep, "/") if is_ours else None


def is_wanted(test):
    if not WANTED or test in WANTED:
        return True
    path, mark, names = test.partition("::")
    steps = (path + mark + names.partition("[")[0]).split("::")
    return any("::".join(steps[: end + 1]) in WANTED for end in range(len(steps)))


class Tracer:
    """Credits each line to the test, the shared fixture or the import that is under way."""

    def __init__(self):
        self._coverage = None
        self._contexts = [IMPORT]
        self._opened, self._opaque = {}, set()
        self.tests = {}
        """For each test, the other contexts whose work it uses."""

    def start(self):
        if not ORDER["coverage"]:
            return
        try:
            import coverage
        except ImportError:
            emit("untraced", why="coverage.py is not in the project's environment; install it")
            return
        # The default core of Python 3.14 credits a line only to the first test that runs it.
        os.environ["COVERAGE_CORE"] = "ctrace"
        self._coverage = coverage.Coverage(
            data_file=None,
            config_file=False,
            include=[ROOT.translate({ord(mark): "?" for mark in "[]*"}) + "*"],
            omit=["*/site-packages/*", os.path.join(_HERE, "*")],
        )
        self._coverage.set_option("run:disable_warnings", ["no-data-collected", "no-ctracer"])
        self._coverage.start()
        self._coverage.switch_context(IMPORT)
        self._trace_function = sys.gettrace()
        self._follow_imports()
        sys.addaudithook(self._audit)

    @contextlib.contextmanager
    def context(self, name):
        if self._coverage is None:
            yield
            return
        self._contexts.append(name)
        self._switch()
        try:
            yield
        finally:
            if sys.gettrace() is not self._trace_function:  # A debugger, or a RecursionError.
                self._opaque.add(name)
                sys.settrace(self._trace_function)
            self._contexts.pop()
            self._switch()

    def finish(self):
        measuring, self._coverage = self._coverage, None
        if measuring is None:
            return
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            measuring.stop()
            data = measuring.get_data()
        ran = {name: {path: [0] for path in paths} for name, paths in self._opened.items()}
        for file in data.measured_files():
            path = relative(file)
            for line, contexts in data.contexts_by_lineno(file).items() if path else ():
                for name in contexts:
                    ran.setdefault(name or IMPORT, {}).setdefault(path, []).append(max(line, 1))
        imports = {name: () for name in ran if name.startswith(IMPORT)}
        for name, shared in {**imports, **self.tests}.items():
            lines = {}
            for context in (name, *shared):
                for path, numbers in ran.get(context, {}).items():
                    lines.setdefault(path, []).extend(numbers)
            emit("trace", id=name, lines=lines, opaque=bool(self._opaque & {name, *shared}))

    def _switch(self):
        if self._coverage is not None and _getpid() == _OWNER:
            with contextlib.suppress(Exception):  # A test may have started a measurement too.
                self._coverage.switch_context(self._contexts[-1])
                return
            self._opaque.add(self._contexts[-1])

    def _follow_imports(self):
        """Code that runs while a module loads shapes what every importer of that module sees."""
        load = bootstrap._load_unlocked

        def load_in_context(spec):
            origin = spec.origin if spec.has_location else None
            path = origin and relative(origin)
            with self.context(IMPORT + path) if path else contextlib.nullcontext():
                return load(spec)

        # Under this name, `warnings` does not take the frame for the importer's.
        hidden = load_in_context.__code__.replace(co_filename="<lodemap importlib._bootstrap>")
        load_in_context.__code__ = hidden
        bootstrap._load_unlocked = load_in_context

    def _audit(self, event, arguments):
        if event == "open":
            file = arguments[0]
            if isinstance(file, (str, os.PathLike)):
                with contextlib.suppress(Exception):
                    path = os.path.abspath(file)
                    if path.startswith(ROOT) and not path.endswith((".py", ".pyc")):
                        self._opened.setdefault(self._contexts[-1], set()).add(relative(path) or "")
        elif (
            event in ("os.fork", "os.forkpty", "os.system")
            or (event in ("subprocess.Popen", "os.posix_spawn") and _may_run_ours(arguments[0]))
            or (event == "import" and arguments[0].startswith("multiprocessing.popen_"))
        ):
            self._opaque.add(self._contexts[-1])


def _may_run_ours(program):
    program = os.fsdecode(program or "sh")
    name = os.path.basename(program)
    beside_python = os.path.join(os.path.dirname(sys.executable), name)
    return (
        name.partition(".")[0].rstrip("0123456789") in _SHELLS
        or os.path.exists(beside_python)
        or (name != program and relative(program) is not None)
    )
