"""What the languages share for lowering: turning a syntax tree into the facts of `model/`.

Start with `walker.py`. `typed.py`, `closures.py` and `flow.py` build on it for kinds of language.
"""
