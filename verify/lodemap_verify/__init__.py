"""Find projects, run their builds and tests, and record the results. It knows no index.

Start with `run_tests.py`. Each test runner is a module of `runners/`.
"""
