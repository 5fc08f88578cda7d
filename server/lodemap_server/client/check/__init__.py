"""Run the builds and tests that the daemon has planned. Start with `check.py`.

It starts `worker.py` as a process, which runs the tests through `lodemap_verify.runners`.
"""
