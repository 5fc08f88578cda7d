"""Report on unittest's cases, for the unittest and Django scripts."""

import time
import traceback
import unittest

from lodemap_reporting import emit


def leaves(suite):
    for test in suite:
        yield from leaves(test) if isinstance(test, unittest.BaseTestSuite) else [test]


def id_in(path, test):
    return f"{path}::{type(test).__name__}::{test.id().rpartition('.')[2]}"


def failure(error, details):
    return {"message": "".join(traceback.format_exception_only(*error[:2])), "details": details}


class Reporter(unittest.TestResult):
    """A subclass says where the tests are, and whose work they share."""

    def __init__(self, tracer):
        super().__init__()
        self._tracer, self._case = tracer, None

    def id_of(self, test):
        raise NotImplementedError

    def path_of(self, module):
        raise NotImplementedError

    def fixtures_of(self, test):
        raise NotImplementedError

    def startTest(self, test):
        self._case = {"id": self.id_of(test), "outcome": "passed"}
        emit("start", id=self._case["id"])
        self._tracer.tests[self._case["id"]] = self.fixtures_of(test)
        self._context = self._tracer.context(self._case["id"])
        self._context.__enter__()
        self._started = _clock[0]()

    def stopTest(self, test):
        if self._case is not None:
            seconds = _clock[0]() - self._started
            self._context.__exit__(None, None, None)
            emit("case", seconds=seconds, **self._case)
        self._case = None

    def addError(self, test, err, lead=""):
        fields = failure(err, lead + self._exc_info_to_string(err, test))
        if self._case is None:
            emit("case", id=self._owner(test), outcome="failed", **fields)
        elif self._case["outcome"] != "failed":
            self._case.update(outcome="failed", **fields)

    addFailure = addError

    def addSubTest(self, test, subtest, err):
        if err is not None:
            self.addError(test, err, f"{subtest}\n")

    def addSkip(self, test, reason):
        if self._case is None:
            emit("case", id=self._owner(test), outcome="skipped")
        elif self._case["outcome"] == "passed" and not hasattr(test, "test_case"):  # No subtest.
            self._case["outcome"] = "skipped"

    def addUnexpectedSuccess(self, test):
        self._case.update(outcome="failed", message="it passed, but is expected to fail")

    def _owner(self, test):
        """Outside a test, unittest gives a stand-in that reads `setUpClass (shop.tests.Cart)`."""
        if isinstance(test, unittest.TestCase):
            return self.id_of(test)
        step, _, name = str(test).rstrip(")").partition(" (")
        if "Class" not in step:
            return self.path_of(name)
        module, _, owner = name.rpartition(".")
        return f"{self.path_of(module)}::{owner}"


_clock = (time.perf_counter,)
"""In a tuple, as freezegun replaces the clocks that it finds among a module's names."""
