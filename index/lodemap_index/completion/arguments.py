"""The keyword arguments that a call can still take."""

from collections.abc import Iterator

from lodemap_index.completion.call_site import call_around, signatures_of
from lodemap_index.completion.candidates import Candidate, Rank
from lodemap_index.completion.probe import Probe
from lodemap_index.completion.signature_help import positional_only
from lodemap_index.model.declarations import Flag
from lodemap_index.model.facts import Role
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.detection import extending

_NOT_NAMED = Flag.REST | Flag.KEYWORD_REST | Flag.RECEIVER


def keyword_arguments(probe: Probe) -> Iterator[Candidate]:
    suffix = probe.language.keyword_mark
    if not suffix or (site := call_around(probe)) is None or not site.is_at_start:
        return
    call, is_keyed = site.call, any(each.role == Role.KEY for each in probe.sites)
    given = min(site.position, len(call.args) - len(call.keywords) - (not is_keyed))
    free = []
    for signature in signatures_of(probe, call):
        unnamed = positional_only(probe.query, signature)
        by_place = [p for p in signature.parameters if not p.binding.flags & Flag.KEYWORD_ONLY]
        taken = by_place[: max(given, unnamed)]
        free += [p for p in signature.parameters if p not in taken]
    code = Code(probe.query)
    for framework in extending(code, probe.language):
        free += framework.keywords_of(code, probe.unit, call)
    for parameter in free:
        name = parameter.binding.name
        if not parameter.binding.flags & _NOT_NAMED and name not in call.keywords:
            suffix = "" if is_keyed else suffix
            yield Candidate(name.lstrip("$"), Rank.ARGUMENT, parameter, "parameter", suffix)
