"""Run the builds and tests that the daemon has planned. Start with `run.py`.

The runners themselves are in `lodemap_verify.runners`.
"""
