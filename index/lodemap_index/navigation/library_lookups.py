"""Whether an installed library may look a member up by a name that its classes do not declare.

In a dynamic language, "it overrides nothing" does not settle that: Django calls `clean_email` of a
form, and `get_absolute_url` of a model. Its source then spells the name, or a pattern for it.
"""

import re
from collections.abc import Iterable

from lodemap_index.db.query import Query
from lodemap_index.languages.installed import MOST_FILES
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.values import Decl

_HOLE = rb"(?:%[sd(]|\$?\{)"


def may_look_up(query: Query, bases: Iterable[Decl], name: str) -> bool:
    paths = _sources(query, bases)
    if len(paths) > MOST_FILES:
        return True
    spelled = _spellings(name)
    texts = (query.snapshot.source(p).data for p in query.in_time(paths) if query.snapshot.find(p))
    return any(map(spelled.search, texts)) or bool(query.unsearched)


def _sources(query: Query, bases: Iterable[Decl]) -> list[str]:
    """All of each library that is inherited from; of the standard one, only those modules."""
    found: dict[str, None] = {}
    above = [each for base in bases for each in ancestry(query.resolver, base).classes]
    for unit in dict.fromkeys(decl.unit for decl in above if decl.is_installed):
        installed = query.installed(unit.language)
        source = installed.implementation(unit.path) or unit.path
        if source not in found and not installed.is_standard(source):
            library = installed.library_of(source)
            found.update(dict.fromkeys(installed.sources(library) if library else ()))
        found[source] = None
    return list(found)


def _spellings(name: str) -> re.Pattern[bytes]:
    """`.name` or `"name"`; or a string that starts or ends it, to which the rest is added."""
    word, quote = re.escape(name.encode()), rb"""["'`]"""
    cuts = [m.start() for m in re.finditer(r"(?<=[^\W_]_)(?=[^\W_])|(?<=[a-z])(?=[A-Z])", name)]
    options = [rb"""[."'`]%b\b""" % word]
    for cut in cuts:
        start, end = (re.escape(part.encode()) for part in (name[:cut], name[cut:]))
        endings = b"|".join(re.escape(name[each - 1 :].encode()) for each in cuts if each > cut)
        # `"get_%s_display"` does not make `get_total`.
        filled = rb"""%b[^"'`\n]*?(?<=[s}])(?:%b|)%b""" % (_HOLE, endings, quote)
        is_joined = b"" if name[cut - 1] == "_" else rb"\s*[+)]"
        options += [
            rb"%b\^?%b(?:%b%b|%b|\()" % (quote, start, quote, is_joined, filled),
            rb"(?:%%s|\}|\+\s*%b)_?%b%b" % (quote, end, quote),
        ]
    return re.compile(b"|".join(options))
