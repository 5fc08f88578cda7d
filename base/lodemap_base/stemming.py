"""Reduce English words to their stems, for the search of code and of notes alike."""

import threading

_local = threading.local()


def stems(words: list[str]) -> list[str]:
    if not hasattr(_local, "stemmer"):  # It must not be shared between threads.
        import Stemmer

        _local.stemmer = Stemmer.Stemmer("english")
    return list(_local.stemmer.stemWords(words))
