"""Members that are found by their own name, since they extend a library's type or any type."""

from collections.abc import Callable

from lodemap_index.languages.spec import Language
from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete, parameters
from lodemap_index.resolve.inference import Solver
from lodemap_index.resolve.values import (
    NOTHING,
    Decl,
    Hit,
    Instance,
    LibraryValue,
    Opaque,
    Resolution,
    Value,
    Values,
    Variable,
    combine,
)


def added(
    r: Context,
    language: Language,
    value: Value,
    name: str,
    bound: bool,
    is_visible: Callable[[Decl], bool] | None = None,
) -> Resolution:
    """Hits where the receiver is known to be what is extended, and suspects where it may be."""
    resolutions = []
    for extension in filter(is_visible, holding(r, language, name)):
        unit = extension.unit
        members = [Decl(unit, n) for n in unit.scopes[extension.binding.members].names[name]]
        targets = r.value(unit, extension.binding.type)
        verdicts = [_is_a(r, value, target) for target in concrete(r, targets)]
        if True in verdicts or (
            is_visible and not isinstance(value, Opaque) and _takes_any(targets)
        ):
            solver = Solver(r, parameters(r, extension))
            solver.match(targets, (value,))
            env = (*solver.solved.items(), (extension, (value,)))
            resolutions.append(Resolution(tuple([Hit(member, env, bound) for member in members])))
        elif None in verdicts:
            resolutions.append(Resolution(suspects=tuple(members)))
    return combine(resolutions) if resolutions else NOTHING


def added_implicitly(r: Context, language: Language, receiver: Value, name: str) -> Resolution:
    """What a bare name reaches: not a function that takes its receiver as a parameter."""
    values = [v for v in concrete(r, (receiver,)) if isinstance(v, Instance | LibraryValue)]
    found = combine([added(r, language, value, name, True) for value in values])
    return NOTHING if any(map(_takes_receiver, (*found.decls, *found.suspects))) else found


def _takes_receiver(decl: Decl) -> bool:
    return any(decl.unit.bindings[p].flags & Flag.RECEIVER for p in decl.binding.params[:1])


def _takes_any(targets: Values) -> bool:
    """Whether the type that is extended is the root, or a type parameter with no bound."""
    match targets:
        case (Variable(decl),):
            return decl.binding.type == NONE
        case (Instance(decl),):
            return not decl.is_ours and decl.binding.name == decl.unit.language.root
    return False


def holding(r: Context, language: Language, name: str) -> tuple[Decl, ...]:
    """Our extensions of types that are not ours, with a member of some name."""
    return r.once(_holding, (language, name), (), ())


def _holding(r: Context, key: tuple[Language, str]) -> tuple[Decl, ...]:
    language, name = key
    hinted = r.once(_hinted, language, frozenset[str](), frozenset[str]())
    units = [r.unit(path, language) for path in r.declaring(name, hinted)]
    extensions = [Decl(unit, number) for unit in units for number in unit.facts.extensions]
    return tuple(
        extension
        for extension in extensions
        if name in extension.unit.scopes[extension.binding.members].names
        and not (extension.binding.name and _extends_ours(r, extension))
    )


def ours(r: Context, language: Language) -> list[Decl]:
    """The extensions in those of our files that may extend a library's type."""
    units = r.units(r.mentioning(language.extension_hint, language), language)
    return [Decl(unit, number) for unit in units for number in unit.facts.extensions]


def _hinted(r: Context, language: Language) -> frozenset[str]:
    return frozenset(r.mentioning(language.extension_hint, language))


def _extends_ours(r: Context, extension: Decl) -> bool:
    targets = r.value(extension.unit, extension.binding.type)
    decls = [target.decl for target in targets if isinstance(target, Instance)]
    return any(decl.is_ours and decl.binding.name == extension.binding.name for decl in decls)


def _is_a(r: Context, value: Value, target: Value) -> bool | None:
    """None where a library's own hierarchy would have to say."""
    match value, target:
        case Instance(decl), Instance(wanted):
            above = ancestry(r, decl)
            if wanted in above.classes or wanted.binding.name == decl.unit.language.root:
                return True
            return None if not wanted.is_ours and (above.others or above.unknown) else False
        case Instance(decl), LibraryValue(name):
            above = ancestry(r, decl)
            if any(
                isinstance(other, LibraryValue) and other.name == name for other in above.others
            ):
                return True
            return None if above.external or not decl.is_ours else False
        case LibraryValue(name), LibraryValue(wanted_name):
            return name == wanted_name or None
        case Instance(decl), _:
            return decl.is_ours or None
        case _, Instance(wanted):
            return False if wanted.is_ours else None
    return None
