"""The language-neutral facts that one file yields. Start with `declarations.py` and `exprs.py`."""
