"""English singulars and plurals, by which frameworks derive one name from another."""

import re

_UNCOUNTED = re.compile(
    r"(?<![a-z])(equipment|information|rice|money|species|series|fish|sheep|jeans|police)$|news$"
)
_IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women"}
_SINGULARS = (
    (r"(database|cache|movie|zombie|move|shoe|hive|tive)s$", r"\1"),
    (r"(quiz)zes$", r"\1"),
    (r"(matr)ices$", r"\1ix"),
    (r"(vert|ind)ices$", r"\1ex"),
    (r"(alias|status|bus)(es)?$", r"\1"),
    (r"(analy|diagno|parenthe|progno|synop|the|cri)s[ie]s$", r"\1sis"),
    (r"(o|x|ch|ss|sh)es$", r"\1"),
    (r"([^aeiouy]|qu)ies$", r"\1y"),
    (r"([lr])ves$", r"\1f"),
    (r"([^f])ves$", r"\1fe"),
    (r"([ti])a$", r"\1um"),
    (r"(?<!s)s$", ""),
)
_PLURALS = (
    (r"(quiz)$", r"\1zes"),
    (r"(matr|vert|ind)(ix|ex)$", r"\1ices"),
    (r"(x|ch|ss|sh|alias|status|bus|tomato)$", r"\1es"),
    (r"([^aeiouy]|qu)y$", r"\1ies"),
    (r"([^f])fe$|([lr])f$", r"\1\2ves"),
    (r"sis$", "ses"),
    (r"([ti])(um|a)$", r"\1a"),
    (r"(?<!s)$", "s"),
)


def singular(word: str) -> str:
    return _inflected(word, {many: one for one, many in _IRREGULAR.items()}, _SINGULARS)


def plural(word: str) -> str:
    return _inflected(word, _IRREGULAR, _PLURALS)


def _inflected(word: str, irregular: dict[str, str], rules: tuple[tuple[str, str], ...]) -> str:
    last = re.split("[^a-z]", word)[-1]
    if last in irregular:
        return word.removesuffix(last) + irregular[last]
    if last in irregular.values() or _UNCOUNTED.search(word):
        return word
    fitting = (re.sub(old, new, word, count=1) for old, new in rules if re.search(old, word))
    return next(fitting, word)


def pascal_case(word: str) -> str:
    return "".join(piece[:1].upper() + piece[1:] for piece in re.split("[-_]", word))


def snake_case(word: str) -> str:
    """`http_server` for `HTTPServer`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", word).lower()
