"""One folder for each language, with all that the index and the server know of it.

Start with `spec.py`, then `java/`, the shortest whole example. `docs/adding-a-language.md` says how
to add one. What languages share is in `lowering/`, beside this package.
"""
