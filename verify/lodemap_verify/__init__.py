"""Find projects, run their builds and tests, and record the results. It knows no index.

Start with `test_run.py`. Each test runner is a module of `runners/`.
"""
