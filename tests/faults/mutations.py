"""Seeded damage to valid input."""

import copy
import os
import random

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))
"""A multiple of the usual number of tries, for a longer search."""

PIECES = [
    *"\0\n\r\t\f\x1b\u2028\ufeff é😀İ²٣\"'`\\/*?#@:,.-~$%&|!=<>()[]{}",
    *["\r\n", "..", "::", "//", "/*", "*/", "---", "-1", "0", "9" * 30, "9" * 5000, "1e999"],
    *["nan", "null", "\\u0000", "\\ud83d", "&#0;", "[" * 1200, "a" * 300],
]
VALUES = [None, True, -1, 0, 1.5, 1e308, 2**63, 2**70, "", "\0", "../x", [], [[]], [None], {}]


def texts(samples, count, seed=1):
    rng = random.Random(seed)
    for _ in range(count * ROUNDS):
        text = rng.choice(samples)
        for _ in range(rng.randint(1, 3)):
            start = rng.randint(0, len(text))
            end = start + rng.choice([0, 0, 1, 1, 3, 20, len(text)])
            donor = rng.choice(samples)
            borrowed = donor[(at := rng.randint(0, len(donor))) : at + rng.randint(0, 40)]
            text = text[:start] + rng.choice([*rng.sample(PIECES, 2), "", borrowed]) + text[end:]
        yield text


def documents(sample, count, seed=1):
    """Copies of some JSON, each with one value dropped or replaced."""
    rng = random.Random(seed)
    for _ in range(count * ROUNDS):
        top = [copy.deepcopy(sample)]
        holder, key = rng.choice(list(_places(top)))
        if isinstance(holder, dict) and rng.random() < 0.2:
            del holder[key]
        elif isinstance(holder[key], str) and rng.random() < 0.5:
            holder[key] = next(texts([holder[key]], 1, rng.random()))
        else:
            holder[key] = rng.choice(VALUES)
        yield top[0]


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])


def survives(inputs, attempt, *expected):
    """Fails with one input for each line that raised what it should not."""
    faults = {}
    for given in inputs:
        try:
            attempt(given)
        except expected:
            pass
        except Exception as error:  # noqa: BLE001
            last = error.__traceback__
            while last.tb_next:
                last = last.tb_next
            place = f"{os.path.basename(last.tb_frame.f_code.co_filename)}:{last.tb_lineno}"
            faults.setdefault((place, type(error)), f"{error!r:.200} on {given!r:.300}")
    assert not faults, "\n".join(f"{place}: {fault}" for (place, _), fault in faults.items())
