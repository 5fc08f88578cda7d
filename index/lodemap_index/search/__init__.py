"""Search by name (`symbol_search.py`), by text (`text_search.py`) and by intent.

For intent, start with `by_intent.py`: it ranks chunks of code by BM25 and by embeddings.
"""
