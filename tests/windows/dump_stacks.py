"""Imported by each Python under Wine as it starts: one that outlives its test writes its stacks.

Nothing can ask a stuck process for them later. Windows has no signal for it, and a new thread would
wait for the interpreter or for the loader of DLLs. faulthandler's thread needs neither.
"""

import faulthandler
import os
import sys

if (folder := os.environ.get("STACKS_FOLDER")) and "PYTEST_CURRENT_TEST" in os.environ:
    # It stays open, and ids are soon used again.
    file = open(f"{folder}/{os.getpid()}-{os.urandom(4).hex()}", "w", encoding="utf-8")  # noqa: SIM115
    print(ascii(" ".join(sys.orig_argv[1:])[-100:]), file=file, flush=True)
    faulthandler.dump_traceback_later(float(os.environ["STACKS_SECONDS"]), file=file)
