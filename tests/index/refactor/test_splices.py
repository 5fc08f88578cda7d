import random

from lodemap_index.refactor.splices import Shift, Splice, applied, composed


def some_splices(chance, text, letters):
    bounds = sorted(chance.choices(range(len(text) + 1), k=2 * chance.randrange(4)))
    return [
        Splice(start, end, bytes(chance.choices(letters, k=chance.randrange(4))))
        for start, end in zip(bounds[::2], bounds[1::2], strict=True)
    ]


def test_splices_that_are_composed_do_what_they_do_in_turn_and_spare_the_same_bytes():
    chance, original = random.Random(1), b"abcdefghijkl"
    for _ in range(3000):
        text, whole = original, []
        for letters in b"12", b"34", b"56":
            splices = some_splices(chance, text, letters)
            text = applied(splices, text)
            whole = composed(whole, splices, text)
            assert applied(whole, original) == text
        shift = Shift(whole)
        kept = {at: shift.moved(at) for at in range(len(original)) if shift.keeps(at)}
        assert kept == {at: text.index(byte) for at, byte in enumerate(original) if byte in text}
