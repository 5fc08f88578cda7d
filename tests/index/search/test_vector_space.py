import random

import numpy as np

from lodemap_index.search.chunks import Chunk, Kind, postings_of
from lodemap_index.search.corpus import Corpus
from lodemap_index.search.roles import Role
from lodemap_index.search.vector_space import VectorSpace

WIDTH = 8
WORDS = "ant bee cow dog eel fox gnu hen ibis jay".split()


def corpus_of(files, earlier=None):
    postings = {
        path: postings_of([Chunk(0, Kind.FUNCTION, name, "", "") for name in names], b"")
        for path, names in sorted(files.items())
    }
    return Corpus(postings, [Role.PRODUCT] * len(files), earlier)


def test_a_file_counts_once_half_of_its_chunks_have_vectors():
    corpus = corpus_of({"a.py": WORDS[:4]})
    space, along = VectorSpace(corpus, 2, None), bytes([100, 0])
    space.add({corpus.key(0): along})
    assert np.isnan(space.closeness(along, {}).files[0])
    space.add({corpus.key(1): bytes([0, 100])})
    assert np.isclose(space.closeness(along, {}).files[0], 0.25 / 2**0.5)
    assert space.lacking(range(4)) == [2, 3]


def test_after_any_edits_and_vectors_it_equals_a_new_space():
    chance, files, known, space = random.Random(0), {"kept.py": WORDS[:3]}, {}, None
    question = chance.randbytes(WIDTH)
    for _ in range(60):
        path = f"{chance.choice('abcxyz')}.py"
        files[path] = chance.sample(WORDS, chance.randint(1, 4))
        files.pop(f"{chance.choice('abcxyzmn')}.py", None)
        corpus = corpus_of(files, space and space.corpus)
        keys = [corpus.key(chunk) for chunk in range(len(corpus))]
        known = {key: vector for key, vector in known.items() if key in keys}
        new = {key: chance.randbytes(WIDTH) for key in chance.sample(keys, 1) if key not in known}
        known |= new
        space, fresh = VectorSpace(corpus, WIDTH, space), VectorSpace(corpus, WIDTH, None)
        space.add(new)
        fresh.add(known)
        np.testing.assert_array_equal(*[s.closeness(question, {}).chunks for s in (space, fresh)])
        np.testing.assert_array_equal(*[s.closeness(question, {}).files for s in (space, fresh)])
        assert corpus.in_names == corpus_of(files).in_names
