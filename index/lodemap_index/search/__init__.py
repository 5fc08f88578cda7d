"""Find code by what it does: BM25 over its words, and embeddings of it."""
