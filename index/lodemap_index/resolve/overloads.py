"""How well an argument fits a parameter, where that chooses among overloads."""

from collections.abc import Sequence

from lodemap_index.languages.spec import Language
from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.applicability import is_primitive
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.foreign_types import (
    compiled_shape,
    counterparts,
    library_names,
    translated,
)
from lodemap_index.resolve.generics import concrete, substitute, substitute_env
from lodemap_index.resolve.values import (
    EXTERNAL,
    Decl,
    Function,
    Hit,
    Instance,
    LibraryValue,
    Meta,
    Value,
    Values,
    Variable,
    our_declarations,
)

EXACT, _DERIVED, _GENERIC, _ANYTHING, _UNKNOWN, _UNLIKELY, UNFIT = 100, 80, 40, 30, 20, 5, -1000
INFERRED = EXACT - 2
_DEEPEST = 3


def same_signature(r: Context, one: Hit, other: Hit) -> bool:
    """Whether one overload overrides the other, given what their type parameters stand for."""
    if one.decl.unit.language is not other.decl.unit.language:
        return _compile_alike(r, one, other)
    first, second = one.decl.binding.shape, other.decl.binding.shape
    if len(first) != len(second):
        return False
    counts = len(one.decl.binding.type_params), len(other.decl.binding.type_params)
    is_erased = bool(one.decl.unit.language.boxes)
    if counts[0] != counts[1] and "" not in (*first, *second) and not is_erased:
        return False
    for position, (a, b) in enumerate(zip(first, second, strict=True)):
        if "?" in (a[:1], b[:1]):
            if not _are_alike(_taken(r, one, position), _taken(r, other, position)):
                return False
        elif a != b and (
            (a and b) or not _may_be_same(_taken(r, one, position), _taken(r, other, position))
        ):
            return False
    return True


def _compile_alike(r: Context, one: Hit, other: Hit) -> bool:
    """As `same_signature`, for two languages. Either may know a type of ours by an alias."""
    first, second = compiled_shape(one.decl), compiled_shape(other.decl)

    def is_same(position: int) -> bool:
        ours = _taken(r, one, position)
        theirs = translated(r, one.decl.unit.language, _taken(r, other, position))
        if first[position] and second[position]:
            return first[position] == second[position] or (
                bool(our_declarations(ours)) and ours == theirs
            )
        return _may_be_same(ours, theirs)

    return len(first) == len(second) and all(map(is_same, range(len(first))))


def with_inherited(r: Context, nearer: Sequence[Hit], further: Sequence[Hit]) -> list[Hit]:
    """Some overloads, with those of a base that they do not override."""
    found = list(nearer)
    for hit in further:
        if hit.decl.binding.kind != "method":
            continue
        same = next((n for n, other in enumerate(nearer) if same_signature(r, hit, other)), None)
        if same is None:
            found.append(hit)
        elif hit.decl.unit.language.boxes and _gives_more(r, hit, found[same]):
            found[same] = hit
    return found


def _gives_more(r: Context, one: Hit, other: Hit) -> bool:
    """Of two interfaces' abstract methods, a type inherits the one with the narrower result."""
    first, second = one.decl, other.decl
    are_abstract = first.binding.value == second.binding.value == NONE
    if not are_abstract or first.owner is None or second.owner is None:
        return False
    if first.owner in ancestry(r, second.owner).classes:
        return False
    results = [
        concrete(r, substitute(r, r.value(hit.decl.unit, hit.decl.binding.type), hit.env))
        for hit in (one, other)
    ]
    match results:
        case [Instance(narrow)], [Instance(wide)]:
            return narrow != wide and wide in ancestry(r, narrow).classes
    return False


def take_the_same(r: Context, one: Decl, other: Decl) -> bool:
    """False where two functions' parameters, but for a receiver, are known to differ in type."""
    taken = [
        [
            r.value(d.unit, p.type)
            for n in d.binding.params
            if not (p := d.unit.bindings[n]).flags & Flag.RECEIVER
        ]
        for d in (one, other)
    ]
    return all(map(_may_be_same, *taken))


def _taken(r: Context, hit: Hit, position: int) -> Values:
    unit, binding = hit.decl.unit, hit.decl.binding
    if len(binding.params) != len(binding.shape):
        return ()
    return substitute(r, r.value(unit, unit.bindings[binding.params[position]].type), hit.env)


def _may_be_same(first: Values, second: Values) -> bool:
    match first, second:
        case (Instance(one),), (Instance(other),):
            return one == other
        case (LibraryValue(name),), (LibraryValue(other_name),):
            return name == other_name
        case ((Instance(),), (LibraryValue(),)) | ((LibraryValue(),), (Instance(),)):
            return False
    return True


def _are_alike(first: Values, second: Values) -> bool:
    """As `_may_be_same`, down to the type arguments."""
    match first, second:
        case (Instance(one, ours),), (Instance(other, theirs),):
            if one.binding.kind == other.binding.kind == "object":
                return True
            pairs = zip(ours, theirs, strict=False)
            is_same = one.binding.name == other.binding.name and len(ours) == len(theirs)
            return is_same and all(_are_alike(a, b) for (_, a), (_, b) in pairs)
        case ((Variable(),), (Instance() | LibraryValue(),)) | (
            (Instance() | LibraryValue(),),
            (Variable(),),
        ):
            return False
    return _may_be_same(first, second)


def closeness(r: Context, language: Language, wanted: Values, given: Values, depth: int = 0) -> int:
    if not given:
        return UNFIT if any(is_primitive(option) for option in wanted) else _UNKNOWN
    if language.exact_generics and len(wanted) == 1 and _is_inferred(r, wanted[0], given):
        return EXACT if depth else INFERRED
    pairs = [(option, value) for option in wanted for value in concrete(r, given)]
    same = any(option in given for option in wanted if isinstance(option, Variable))
    return (
        EXACT
        if same
        else max([_of_pair(r, language, *pair, depth) for pair in pairs], default=_UNKNOWN)
    )


def _is_inferred(r: Context, wanted: Value, given: Values) -> bool:
    """Whether a function's own type parameter simply becomes the argument's type."""
    if not isinstance(wanted, Variable) or wanted.decl.owner is None:
        return False
    if wanted.decl.binding.kind != "type parameter":
        return False
    language, bounds = wanted.decl.unit.language, concrete(r, (wanted,))
    return all(
        (isinstance(v, Variable | LibraryValue) or (isinstance(v, Instance) and v.items is None))
        and all(closeness(r, language, (bound,), (v,), _DEEPEST) != UNFIT for bound in bounds)
        for v in given
    )


def uninferred(fit: int) -> int:
    """The fit of a type parameter that the call cannot choose, such as its class's."""
    return _GENERIC if fit == INFERRED else fit


def _of_pair(r: Context, language: Language, wanted: Value, given: Value, depth: int) -> int:
    if isinstance(given, Meta):
        given = given.instance if depth else EXTERNAL
    if not isinstance(given, Instance | LibraryValue | Function):
        is_ours = isinstance(wanted, Instance) and wanted.decl.is_ours
        return _UNLIKELY if given is EXTERNAL and is_ours else _UNKNOWN
    if isinstance(wanted, Variable):
        bounds = [_of_pair(r, language, b, given, depth + 1) for b in concrete(r, (wanted,))]
        return UNFIT if bounds and max(bounds) == UNFIT else _GENERIC
    if r.peers_of(language) and (fit := _across(r, language, wanted, given, depth)) is not None:
        return fit
    if isinstance(given, LibraryValue) and _may_have_unread_heirs(wanted):
        return _UNKNOWN
    if (
        isinstance(wanted, Instance)
        and not wanted.decl.is_ours
        and wanted.decl.binding.name == language.root
    ):
        return EXACT if given == wanted else _ANYTHING
    match wanted, given:
        case Instance() | Function(), Function():
            return _of_callback(r, language, wanted, given)
        case Instance(), Instance():
            return _of_instances(r, language, wanted, given, depth)
        case LibraryValue(name), LibraryValue(other):
            return EXACT if name == other else _UNKNOWN
        case LibraryValue(name), Instance(decl):
            above = ancestry(r, decl)
            if any(
                isinstance(other, LibraryValue) and other.name == name for other in above.others
            ):
                return _DERIVED
            return _UNKNOWN if above.others or above.unknown else _UNLIKELY
        case Instance(decl), LibraryValue():
            is_closed = decl.is_ours or is_primitive(wanted) or decl.binding.kind != "interface"
            return UNFIT if is_closed else _UNKNOWN
        case Function(), Instance():
            return _UNKNOWN if r.member((given,), language.call_member).hits else UNFIT
    return _UNKNOWN


def _across(r: Context, language: Language, wanted: Value, given: Value, depth: int) -> int | None:
    """The fit where a library's type is as another language of the platform knows it."""
    if own := counterparts(r, language, wanted):
        fit = max(_of_pair(r, language, each, given, depth) for each in own)
        # A library's class may have any base, which another overload may ask for.
        return min(fit, _UNKNOWN) if isinstance(given, LibraryValue) and fit == _ANYTHING else fit
    read = [v.decl for v in (wanted, given) if isinstance(v, Instance) and not v.decl.is_ours]
    is_mixed = any(decl.is_installed or decl.unit.language is not language for decl in read)
    name, names = "".join(library_names(r, wanted)[:1]), library_names(r, given)
    if is_mixed and name and name in names and (len(read) < 2 or len(set(read)) > 1):
        distance = names.index(name)
        return _DERIVED - min(distance, _DERIVED - _GENERIC - 1) if distance else EXACT
    return None


def _of_instances(
    r: Context, language: Language, wanted: Instance, given: Instance, depth: int
) -> int:
    above = ancestry(r, given.decl)
    if wanted.decl.binding.flags & Flag.FORWARD and wanted.decl not in above.classes:
        whole = ancestry(r, wanted.decl)
        parts = [part for part in list(whole.classes)[: whole.own] if part in above.classes]
        wanted = Instance(parts[0], wanted.env) if parts else wanted
    names = given.decl.binding.name, wanted.decl.binding.name
    if language.implicit_traits and names in language.promotions:
        return _DERIVED  # A literal, whose type the parameter decides.
    if wanted.decl not in above.classes:
        through_library = above.others and not wanted.decl.is_ours and not is_primitive(wanted)
        return _UNKNOWN if above.unknown or through_library else UNFIT
    distance = list(above.classes).index(wanted.decl)
    if distance >= above.own:
        fit = _DERIVED - min(distance, _DERIVED - _GENERIC - 1)
        if not language.exact_generics or depth >= _DEEPEST:
            return fit
        held = dict(substitute_env(r, above.classes[wanted.decl], given.env))
        known = [(ours, held[variable]) for variable, ours in wanted.env if variable in held]
        worst = min([closeness(r, language, *pair, depth + 1) for pair in known], default=EXACT)
        return UNFIT if worst < 0 else fit + (worst - EXACT) // 10
    pairs = zip(wanted.env, given.env, strict=False) if depth < _DEEPEST else ()
    inner = [closeness(r, language, ours, theirs, depth + 1) for (_, ours), (_, theirs) in pairs]
    worst = min(inner, default=EXACT)
    return UNFIT if worst == UNFIT else _DERIVED + worst * (EXACT - _DERIVED) // EXACT


def _of_callback(r: Context, language: Language, wanted: Value, given: Function) -> int:
    call_member = (
        wanted.decl.unit.language if isinstance(wanted, Instance) else language
    ).call_member
    called = (
        (wanted,) if isinstance(wanted, Function) else r.values_of(r.member((wanted,), call_member))
    )
    asked = [s.binding for value in called if isinstance(value, Function) for s in value.signatures]
    if not asked:
        return UNFIT
    counts = {len(signature.binding.params) for signature in given.signatures}
    if not given.signatures[0].binding.name and len(asked[0].params) not in counts:
        return _UNLIKELY
    return _DERIVED + (_of_results(r, language, wanted, given) if language.exact_generics else 0)


def _of_results(r: Context, language: Language, wanted: Value, given: Function) -> int:
    """How well a callback's result fits. No value at all may be a null, or no result."""
    asked, result = r.project((wanted,), "result"), r.project((given,), "result")
    if asked and result:
        return closeness(r, language, asked, result)
    return _UNKNOWN if asked or result else _UNKNOWN + 1


def _may_have_unread_heirs(value: Value) -> bool:
    """A jar that has no sources may extend any installed class that is not known to be final."""
    if not isinstance(value, Instance) or not value.decl.is_installed:
        return False
    language, binding = value.decl.unit.language, value.decl.binding
    is_final = binding.kind == "enum" or binding.name in (language.string, *language.boxes.values())
    return bool(language.boxes) and not is_final
