"""The architecture that `lens` and the wiki show: communities, areas, cycles and unused code.

Start with `overview.py`, which makes the `Architecture` of `model.py`.
"""
