"""Benchmarks, in a folder for each thing that they measure. `docs/measurements.md` has the figures.

Run one from the checkout, as in `python -m bench.speed`. Its docstring says how.
"""
