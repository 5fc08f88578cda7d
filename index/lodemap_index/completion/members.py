"""What may follow a dot, or be the key of a literal."""

from collections.abc import Iterator

from msgspec.structs import replace

from lodemap_index.completion.access import modifiers
from lodemap_index.completion.candidates import Candidate, Rank, Wanted, is_name
from lodemap_index.completion.module_members import is_module, module_members, wholes
from lodemap_index.completion.probe import Probe
from lodemap_index.completion.type_members import member_names
from lodemap_index.model.declarations import DATA_KINDS, FUNCTION_KINDS, Flag
from lodemap_index.model.exprs import ANY_SPACE, NONE, Member
from lodemap_index.navigation.places import symbol_of
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.generics import concrete
from lodemap_index.resolve.traits_in_scope import Place
from lodemap_index.resolve.values import Decl, Function, Instance, Meta, Origin, Resolution, Values
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.detection import extending


def members(
    probe: Probe, use: Member, is_wanted: Wanted, imported: Values = ()
) -> Iterator[Candidate]:
    """`imported` is what the receiver will be, once it has its import."""
    r, unit = probe.r, probe.unit
    receivers = imported or r.value(unit, use.base)
    typed = [value for value in receivers if not is_module(value)]
    for module in filter(is_module, receivers):
        for each in module, *(inner := wholes(probe, module)):
            yield from module_members(probe, each) if is_module(each) else ()
        typed += [value for value in inner if not is_module(value)]
    code, generated = Code(probe.query), dict[str, Resolution]()
    place = Place(unit, probe.scope)
    names = dict.fromkeys(member_names(r, place, tuple(typed)))
    for framework in extending(code, unit.language):
        for value in receivers:
            others, made_up = framework.member_sources(code, value)
            borrowed = member_names(r, place, others) if others else ()
            names |= dict.fromkeys([*borrowed, *made_up])
        generated |= framework.members_at(code, unit, use)
    listed = [name for name in {**names, **generated} if is_name(name) and is_wanted(name)]
    for name in listed:
        if not list(probe.query.in_time([probe.path])):
            return
        supposed = replace(use, name=name, space=ANY_SPACE, applied=NONE, context=NONE)
        found = r.member(imported, name) if imported else r.member_at(unit, supposed)
        found = generated.get(name, found)
        if candidate := _candidate(probe, receivers, name, found):
            yield candidate


def _candidate(probe: Probe, receivers: Values, name: str, found: Resolution) -> Candidate | None:
    language = probe.language
    if not found.hits:  # A mapped type or a framework may give a member that nothing declares.
        if found.open or found.suspects or not found.rest:
            return None
        is_typed = any(isinstance(v, Instance | Function) for v in concrete(probe.r, found.rest))
        is_listed = language.computed_types and name in _keys(probe, receivers)
        return Candidate(name, Rank.OWN, kind="field") if is_typed or is_listed else None
    decls = [hit.decl for hit in found.hits if _suits(probe, receivers, hit.decl)]
    if not decls or (name in language.constructors and not name.startswith("__")):
        return None
    decl = next((d for d in decls if not d.binding.flags & Flag.FILE_ONLY), decls[0])
    classes = [v.instance if isinstance(v, Meta) else v for v in receivers]
    own = [v.decl for v in concrete(probe.r, tuple(classes)) if isinstance(v, Instance)]
    holder = decl.owner.binding if decl.owner else None
    is_own = any(decl.owner in _parts(probe, each) for each in own)
    if holder and decl.is_installed and language.implicit_traits:
        # A library's `impl` blocks are not among its type's parts.
        is_own = is_own or (not holder.bases and any(holder.name == e.binding.name for e in own))
    is_common = bool(language.root and holder and holder.name == language.root)
    inherited = Rank.INHERITED if decl.is_ours else Rank.FROM_LIBRARY
    rank = Rank.STANDARD if is_common else Rank.OWN if is_own else inherited
    if name.startswith("$") and probe.before.endswith(b"->"):  # As PHP reads `$size`.
        return Candidate(name[1:], rank, decl)
    if decl.binding.name != name:  # A framework has made it, from that declaration.
        return Candidate(name, rank, decl, "method" if name.startswith("get_") else "field")
    return Candidate(name, rank, decl)


def _keys(probe: Probe, receivers: Values) -> list[str]:
    return [getattr(key, "text", "") for key in probe.r.project(receivers, "keys")]


def _parts(probe: Probe, decl: Decl) -> list[Decl]:
    above = ancestry(probe.r, decl)
    return list(above.classes)[: above.own]


def _suits(probe: Probe, receivers: Values, decl: Decl) -> bool:
    """Where a class and its instances share one list of members, each still has its own."""
    language, binding = probe.language, decl.binding
    if language.separate_statics or not language.semantics.static_types:
        return True
    on_class = all(isinstance(value, Meta) for value in receivers)
    if binding.kind not in FUNCTION_KINDS | DATA_KINDS:
        is_associated = bool(language.implicit_traits) and binding.kind == "type"
        return on_class and binding.kind != "type parameter" and not is_associated
    takes_self = any(decl.unit.bindings[p].flags & Flag.RECEIVER for p in binding.params[:1])
    if language.implicit_traits:
        return binding.kind != "field" if on_class else takes_self or binding.kind == "field"
    if not on_class or takes_self or probe.before.rstrip().endswith(b"::"):
        return True
    symbol = symbol_of(probe.query, decl) if decl.unit.origin is not Origin.PRELUDE else None
    is_static = bool(binding.flags & Flag.STATIC) or (symbol or binding).kind == "constant"
    return is_static or not {b"static", b"const"}.isdisjoint(modifiers(probe.query, decl))
