"""A pytest plugin that picks the tests that lodemap asks for, and reports on them."""

import os
import re

import pytest
from lodemap_reporting import WANTED, Tracer, emit, is_wanted, relative

_FILES = {test.partition("::")[0] for test in WANTED}
_EXCEPTION = re.compile(r"[\w.]+(Error|Exception|Warning|Exit)\b")
_tracer = Tracer()
_cases = {}
_session = None


def _path_of(node):
    return relative(str(getattr(node, "path", None) or node.fspath)) or ""


def _id_of(node):
    path, _, names = node.nodeid.partition("::")
    return "::".join(filter(None, [_path_of(node) or path or ".", names]))


def _emit(event, **fields):
    if not os.environ.get("PYTEST_XDIST_WORKER") or not hasattr(_session.config, "workerinput"):
        emit(event, **fields)


def _cause(report):
    crash = getattr(report.longrepr, "reprcrash", None)
    lines = report.longreprtext.split("\n")
    raised = [line[1:].strip() for line in lines if line.startswith("E ")]
    if report.when == "collect" or crash is None:
        # A message may go on for several lines, and a syntax error follows its source.
        named = [line for line in raised if _EXCEPTION.match(line)]
        return next(filter(None, reversed(named or raised or lines)), "")
    return crash.message


def _stack(error):
    places, frames = [], error.__traceback__
    while frames is not None:
        file = frames.tb_frame.f_code.co_filename
        path = os.path.exists(file) and relative(file)
        if path and frames.tb_lineno:
            places.append(f"{path}:{frames.tb_lineno}")
        frames = frames.tb_next
    return places


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config, args):
    options = early_config.known_args_namespace
    # pytest-cov would take the tracer over, and fail a part of the suite for covering too little.
    if getattr(options, "cov_source", None):
        options.no_cov = True
        args.append("--no-cov")
    _tracer.start()
    yield


def pytest_sessionstart(session):
    global _session
    _session = session
    session.config.option.continue_on_collection_errors = True


def _ignores(path):
    name = relative(str(path)) or ""
    is_other = _FILES and name not in _FILES and os.path.isfile(str(path))
    return True if is_other and not name.endswith("__init__.py") else None


if int(pytest.__version__.partition(".")[0]) >= 7:

    def pytest_ignore_collect(collection_path):
        return _ignores(collection_path)


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    # A test module's parameters are worked out here, after its import.
    with _tracer.context("(import)" + _path_of(collector) * _path_of(collector).endswith(".py")):
        report = (yield).get_result()
    report.lodemap_id = _id_of(collector)


def pytest_collectreport(report):
    test = getattr(report, "lodemap_id", report.nodeid)
    if report.failed:
        _emit(
            "case", id=test, outcome="broken", message=_cause(report), details=report.longreprtext
        )
    elif report.skipped:
        _emit("case", id=test, outcome="skipped")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if is_wanted(_id_of(item))]


def pytest_collection_finish(session):
    _emit("collected", tests=[_id_of(item) for item in session.items])


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef):
    if fixturedef.scope == "function":
        yield
    else:
        with _tracer.context(f"(fixture){fixturedef.argname}"):
            yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    test = _id_of(item)
    _tracer.tests[test] = set()
    _emit("start", id=test)
    with _tracer.context(test):
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    report.lodemap_id = test = _id_of(item)
    report.lodemap_stack = _stack(call.excinfo.value) if report.failed and call.excinfo else []
    asked = getattr(getattr(item, "_request", None), "fixturenames", ())
    _tracer.tests.setdefault(test, set()).update(f"(fixture){name}" for name in asked)


def pytest_runtest_logreport(report):
    test = getattr(report, "lodemap_id", report.nodeid)
    case = _cases.setdefault(test, {"outcome": "passed", "seconds": 0})
    case["seconds"] += getattr(report, "duration", 0)
    if report.failed and case["outcome"] != "failed":
        stack = getattr(report, "lodemap_stack", [])
        case.update(
            outcome="failed", message=_cause(report), details=report.longreprtext, stack=stack
        )
    elif report.skipped and case["outcome"] == "passed" and not hasattr(report, "context"):
        case["outcome"] = "skipped"
    if report.when not in ("setup", "call"):
        _emit("case", id=test, **_cases.pop(test))


def pytest_sessionfinish(session, exitstatus):
    _tracer.finish()
    has_stopped = session.shouldfail or session.shouldstop or exitstatus not in (0, 1, 5)
    _emit("end", is_complete=not has_stopped)
