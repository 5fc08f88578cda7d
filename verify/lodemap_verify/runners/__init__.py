"""One module for each test runner. Start with `runner.py`; `go.py` is a short example.

To add one, write its `Runner`, and list it in `registry.py`. `docs/architecture.md` has the rest.
"""
