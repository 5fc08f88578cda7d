"""Run the unittest cases that lodemap asks for, and report on them."""

import importlib
import os
import sys
import traceback
import unittest

from lodemap_cases import Reporter, failure, id_in, leaves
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


class _Result(Reporter):
    def __init__(self, path):
        super().__init__(_tracer)
        self._path = path

    def id_of(self, test):
        return id_in(self._path, test)

    def path_of(self, module):
        return self._path

    def fixtures_of(self, test):
        return {f"(fixture){self._path}"}


def main():
    _tracer.start()
    for path in sorted({test.partition("::")[0] for test in WANTED}) or ORDER["modules"]:
        try:
            suite = unittest.defaultTestLoader.loadTestsFromModule(_import(path))
            if isinstance(stand_in := next(leaves(suite), None), unittest.loader._FailedTest):
                raise stand_in._exception  # The module's `load_tests` has failed.
        except unittest.SkipTest:
            emit("case", id=path, outcome="skipped")
        except (Exception, SystemExit):  # noqa: BLE001  One file must not stop the others.
            fields = failure(sys.exc_info(), traceback.format_exc())
            emit("case", id=path, outcome="broken", **fields)
        else:
            wanted = [test for test in leaves(suite) if is_wanted(id_in(path, test))]
            with _tracer.context(f"(fixture){path}"):
                unittest.TestSuite(wanted).run(_Result(path))
    _tracer.finish()
    emit("end", is_complete=True)


if __name__ == "__main__":
    main()
