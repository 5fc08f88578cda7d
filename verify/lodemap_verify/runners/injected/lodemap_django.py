"""Run a project's `manage.py test` as it is, and listen to it.

The project's settings, `test` command and `TEST_RUNNER` all stay in charge. Only the suite that
they build is narrowed to the wanted tests, and what their result object hears is heard here too.
"""

import functools
import importlib
import importlib.util
import os
import runpy
import sys
import traceback
import unittest

from lodemap_cases import Reporter, failure, id_in, leaves
from lodemap_reporting import ORDER, ROOT, WANTED, Tracer, emit, is_wanted, relative

_MANAGE = os.path.abspath(sys.argv[1])
_FILES = sorted({test.partition("::")[0] for test in WANTED})
_HEARD = [
    "startTest",
    "stopTest",
    "addError",
    "addFailure",
    "addSubTest",
    "addSkip",
    "addUnexpectedSuccess",
]

_tracer = Tracer()
_results = []
"""That of each suite that has run to its end."""
_is_running = False


def _wrap(owner, name):
    """Put a function around a method, which it is given first."""

    def install(around):
        inner = getattr(owner, name)
        wrapper = functools.wraps(inner)(lambda *args, **kwargs: around(inner, *args, **kwargs))
        setattr(owner, name, wrapper)

    return install


# Ids


@functools.lru_cache(maxsize=None)  # noqa: UP033  Python 3.8 has no `cache`.
def _path_of(module):
    """Empty for a library's. A module that failed to load has to be looked for."""
    if module in sys.modules:
        files = [getattr(sys.modules[module], "__file__", None)]
    else:
        stems = [os.path.join(folder, *module.split(".")) for folder in sys.path]
        files = [
            file for stem in stems for file in (os.path.join(stem, "__init__.py"), f"{stem}.py")
        ]
    return next((relative(file) or "" for file in files if file and os.path.isfile(file)), "")


def _is_module(test):
    """Discovery stands a test in for each module that it could not load, or that skipped itself."""
    return type(test).__module__ == "unittest.loader"


def _id_of(test):
    if _is_module(test):
        return _path_of(test._testMethodName) or test._testMethodName
    path = _path_of(type(test).__module__)
    # A doctest, or a library's class, has no place of its own in the project.
    return id_in(path, test) if path else f"{relative(_MANAGE)}::{test.id()}"


def _is_wanted(test):
    name = _id_of(test)
    if not WANTED or not _is_module(test):
        return is_wanted(name)
    package = name[: -len("__init__.py")] if name.endswith("__init__.py") else name
    return any(file.startswith(package) for file in _FILES)


def _fixture(test_class):
    return f"(fixture){test_class.__module__}.{test_class.__qualname__}"


# Choosing


def _module_name(path):
    """From the nearest folder of `sys.path` that is no package, as discovery names it."""
    stem = os.path.normpath(ROOT + path[: -len(".py")])
    stem = os.path.dirname(stem) if os.path.basename(stem) == "__init__" else stem
    tops = [os.path.join(os.path.realpath(folder), "") for folder in sys.path]
    tops = [top for top in tops if stem.startswith(top)]
    plain = [top for top in tops if not os.path.exists(f"{top}__init__.py")]
    if not tops:
        top = os.path.dirname(stem)
        while os.path.exists(os.path.join(top, "__init__.py")):
            top = os.path.dirname(top)
        sys.path.insert(0, top)
        tops = [os.path.join(top, "")]
    return stem[len(max(plain or tops, key=len)) :].replace(os.sep, ".")


def _labels():
    """Django gives up on all labels at the first that has a syntax error, so each is tried here."""
    for path in _FILES:
        name = _module_name(path)
        try:
            importlib.import_module(name)
        except unittest.SkipTest:
            emit("case", id=path, outcome="skipped")
        except (Exception, SystemExit):  # noqa: BLE001  One file must not stop the others.
            fields = failure(sys.exc_info(), traceback.format_exc())
            emit("case", id=path, outcome="broken", **fields)
        else:
            yield name


def _narrow(suite):
    if WANTED:
        suite._tests = [test for test in leaves(suite) if _is_wanted(test)]
    return suite


def _join_django(module):
    @_wrap(module.DiscoverRunner, "build_suite")
    def build_suite(inner, runner, test_labels=None, *args, **kwargs):
        runner.parallel = 1  # Other processes could be neither traced nor heard as they go.
        # Tests that the user did not name are left to discovery, which knows what to leave out.
        if ORDER["is_named"] and relative(_MANAGE) not in _FILES:
            test_labels = list(_labels())
            if not test_labels:
                return runner.test_suite()
        # Now, so that only the databases of the wanted tests are made.
        return _narrow(inner(runner, test_labels, *args, **kwargs))

    @_wrap(sys.modules["django.test"].SimpleTestCase, "__call__")
    def call(inner, test, *args, **kwargs):
        """Django loads a test's fixtures before unittest says that it has started."""
        with _tracer.context(_id_of(test)):
            return inner(test, *args, **kwargs)


class _AwaitDjango:
    """manage.py has to be the first to import Django: it may patch threads or `sys.path` before."""

    def find_spec(self, name, path, target=None):
        if name != "django.test.runner":
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)

        @_wrap(spec.loader, "exec_module")
        def execute(inner, module):
            inner(module)
            if module.__name__ == name:
                _join_django(module)

        return spec


# Listening


class _Reporter(Reporter):
    def id_of(self, test):
        return _id_of(test)

    def path_of(self, module):
        return _path_of(module) or relative(_MANAGE)

    def fixtures_of(self, test):
        return {_fixture(type(test))}

    def startTest(self, test):
        if not _is_module(test):
            super().startTest(test)

    def addError(self, test, err, lead=""):
        if not _is_module(test):
            super().addError(test, err, lead)
            return
        # The error is unittest's own, and has the real one's traceback as its text.
        details = str(err[1]).strip()
        last_frame = details.rpartition('\n  File "')[2].split("\n")[1:]
        message = "\n".join(line for line in last_frame if not line.startswith(" ")) or details
        emit("case", id=_id_of(test), outcome="broken", message=message, details=details)


def _listen(result):
    reporter = _Reporter(_tracer)

    def both(own, inner, *args, **kwargs):
        # Ours is first, as a project's result may raise or exit at a failure.
        own(*args, *kwargs.values())
        return inner(*args, **kwargs)

    for name in _HEARD:
        if hasattr(result, name):
            _wrap(result, name)(functools.partial(both, getattr(reporter, name)))


def _join_unittest():
    @_wrap(unittest.TestSuite, "run")
    def run(inner, suite, result, *args, **kwargs):
        global _is_running
        if _is_running:  # A suite within ours, or one that a test runs.
            return inner(suite, result, *args, **kwargs)
        tests = [test for test in leaves(_narrow(suite)) if not _is_module(test)]
        emit("collected", tests=[_id_of(test) for test in tests])
        if not any(result is known for known in _results):
            _listen(result)
        _is_running = True
        outcome = inner(suite, result, *args, **kwargs)
        _is_running = False
        _results.append(result)
        return outcome

    @_wrap(unittest.TestSuite, "_handleClassSetUp")
    def set_up_class(inner, suite, test, result):
        """What `setUpTestData` runs, it runs for each test of its class."""
        if type(test) is getattr(result, "_previousTestClass", None):
            return inner(suite, test, result)
        with _tracer.context(_fixture(type(test))):
            return inner(suite, test, result)

    @_wrap(unittest.TestSuite, "_tearDownPreviousClass")
    def tear_down_class(inner, suite, test, result):
        previous = getattr(result, "_previousTestClass", None)
        if previous is None or type(test) is previous:
            return inner(suite, test, result)
        with _tracer.context(_fixture(previous)):
            return inner(suite, test, result)


def main():
    if os.path.abspath(sys.path[0]) == os.getcwd():
        del sys.path[0]
    sys.path.insert(0, os.path.dirname(_MANAGE))
    del sys.argv[0]
    sys.meta_path.insert(0, _AwaitDjango())
    _join_unittest()
    _tracer.start()
    try:
        runpy.run_path(_MANAGE, run_name="__main__")
    finally:
        if _results and not _is_running:
            _tracer.finish()
            emit("end", is_complete=not any(result.shouldStop for result in _results))


if __name__ == "__main__":
    main()
