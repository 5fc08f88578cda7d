"""Run the unittest cases that lodemap asks for, and report on them."""

import importlib
import os
import sys
import traceback
import unittest

from lodemap_reporting import ORDER, ROOT, WANTED, Tracer, emit, is_wanted

_tracer = Tracer()


def _import(path):
    """As discovery does: by its dotted name from above its package, or from its own folder."""
    folder, name = os.path.split(os.path.normpath(ROOT + path[: -len(".py")]))
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    if folder not in sys.path:
        sys.path.insert(0, folder)
    if name in sys.modules and "." not in name:  # Another folder has a file of this name.
        loaded = getattr(sys.modules[name], "__file__", None) or ""
        if os.path.dirname(loaded) != folder and loaded.startswith(ROOT):
            del sys.modules[name]
            sys.path.insert(0, folder)
    return importlib.import_module(name)


def _cases(suite):
    for test in suite:
        yield from _cases(test) if isinstance(test, unittest.TestSuite) else [test]


def _failure(error, details):
    return {"message": "".join(traceback.format_exception_only(*error[:2])), "details": details}


class _Result(unittest.TestResult):
    def __init__(self, path):
        super().__init__()
        self._path, self._case = path, None

    def startTest(self, test):
        super().startTest(test)
        self._case = {"id": _id_of(self._path, test), "outcome": "passed"}
        emit("start", id=self._case["id"])
        _tracer.tests[self._case["id"]] = {f"(fixture){self._path}"}
        self._context = _tracer.context(self._case["id"])
        self._context.__enter__()

    def stopTest(self, test):
        super().stopTest(test)
        if self._case is not None:
            self._context.__exit__(None, None, None)
            emit("case", **self._case)
        self._case = None

    def addError(self, test, err):
        failure = _failure(err, self._exc_info_to_string(err, test))
        if self._case is None:  # It is in `setUpClass` or the like.
            owner = str(test).rstrip(")").rpartition(".")[2] if "Class" in str(test) else ""
            name = "::".join(filter(None, [self._path, owner]))
            emit("case", id=name, outcome="failed", **failure)
        elif self._case["outcome"] != "failed":
            self._case.update(outcome="failed", **failure)

    addFailure = addError

    def addSubTest(self, test, subtest, err):
        if err is not None:
            self.addError(test, err)

    def addSkip(self, test, reason):
        if self._case is None:
            emit("case", id=_id_of(self._path, test), outcome="skipped")
        elif self._case["outcome"] == "passed":
            self._case["outcome"] = "skipped"

    def addUnexpectedSuccess(self, test):
        self._case.update(outcome="failed", message="it passed, but is expected to fail")


def _id_of(path, test):
    if not isinstance(test, unittest.TestCase):
        return path
    return f"{path}::{type(test).__name__}::{test.id().rpartition('.')[2]}"


def main():
    _tracer.start()
    for path in sorted({test.partition("::")[0] for test in WANTED}) or ORDER["modules"]:
        try:
            suite = unittest.defaultTestLoader.loadTestsFromModule(_import(path))
        except unittest.SkipTest:
            emit("case", id=path, outcome="skipped")
        except (Exception, SystemExit):  # noqa: BLE001  One file must not stop the others.
            failure = _failure(sys.exc_info(), traceback.format_exc())
            emit("case", id=path, outcome="broken", **failure)
        else:
            wanted = [test for test in _cases(suite) if is_wanted(_id_of(path, test))]
            with _tracer.context(f"(fixture){path}"):
                unittest.TestSuite(wanted).run(_Result(path))
    _tracer.finish()
    emit("end", is_complete=True)


if __name__ == "__main__":
    main()
