"""What a rename does to the uses of generated members: `getRoom()` follows the field `room`."""

from collections import defaultdict
from collections.abc import Collection

from lodemap_index.db.query import Query
from lodemap_index.navigation.mentions import reasons
from lodemap_index.navigation.mentions.possible import reason_of
from lodemap_index.navigation.references import uses_in_code
from lodemap_index.refactor.linked_names import Linked, linked_by
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.possible_uses import Word
from lodemap_index.refactor.splices import Splice
from lodemap_index.resolve.class_members import own_members
from lodemap_index.resolve.family import are_related, lineage
from lodemap_index.resolve.generated import generated_at, generated_from, is_generated
from lodemap_index.resolve.subtypes import subtypes_of
from lodemap_index.resolve.values import Decl


def add_generated(overlay: Overlay, family: Collection[Decl], new: str, linked: Linked) -> None:
    query = overlay.query
    for decl in sorted(family, key=lambda decl: (decl.unit.path, decl.number)):
        if made := generated_from([decl]):
            names = _names_after(overlay, decl, new)
            for each in made:
                if (name := names.get(each, "")) != each.binding.name:
                    _follow(query, each, name, {decl.binding.name: new}, linked)
        for each in _generated_relatives(query, decl):
            word = Word(each.unit.path, each.binding.at, each.binding.end)
            linked.doubts[word] = f"{each.binding.name} is generated from it"


def _generated_relatives(query: Query, method: Decl) -> list[Decl]:
    """They override it or it them, and keep their names, which come from fields."""
    r, owner = query.resolver, method.owner
    has_accessors = method.unit.language.mention_rules.has_accessors
    if not has_accessors or method.binding.kind != "method" or owner is None:
        return []
    name, above = method.binding.name, [each for each in lineage(r, method) if each != method]
    # The topmost of a family has all the heirs, and listing them for each would be quadratic.
    is_topmost = all(not each.is_ours or is_generated(each) for each in above)
    heirs = subtypes_of(r, owner) if is_topmost else []
    below = [Decl(heir.unit, number) for heir in heirs for number in own_members(heir, name, False)]
    return [d for d in (*above, *below) if is_generated(d) and are_related(r, d, method)]


def _names_after(overlay: Overlay, decl: Decl, new: str) -> dict[Decl, str]:
    """The language alone knows how they are spelled, so it is shown the renamed declaration.

    One is missing if it is no longer generated, as where a method already has its new name.
    """
    path, binding = decl.unit.path, decl.binding
    text = overlay.query.source(path).data
    after = overlay.supposing({path: text[: binding.at] + new.encode() + text[binding.end :]})
    later, names = _by_form(generated_at(after.unit(path), binding.at)), dict[Decl, str]()
    for form, made in _by_form(generated_from([decl])).items():
        if len(made) == len(later[form]):
            names.update(zip(made, [each.binding.name for each in later[form]], strict=True))
    return names


def _by_form(made: list[Decl]) -> dict[tuple[bool, int], list[Decl]]:
    """By whether their class is nested, as a builder is, and by their number of parameters."""
    groups = defaultdict(list)
    for each in made:
        groups[bool(each.owner and each.owner.is_member), len(each.binding.params)].append(each)
    return groups


def _follow(query: Query, made: Decl, name: str, also: dict[str, str], linked: Linked) -> None:
    """`also` is for a language that reads an accessor by the name of its property."""
    found, old = uses_in_code(query, [made]), made.binding.name
    # A method that is written out, above or below it, keeps its name.
    is_free = name and not found.declarations and set(lineage(query.resolver, made)) <= {made}
    spellings = also | {old: name} if is_free else {}
    for use in (*found.certain, *found.declarations):
        if text := spellings.get(query.source(use.path).text(use.start, use.end)):
            linked.splices.append((use.path, Splice(use.start, use.end, text.encode())))
        else:
            linked.doubts[Word(*use[:3])] = reasons.MADE_OF_THE_NAME
    linked.doubts |= {Word(*use[:3]): reason_of(query, use) for use in found.possible}
    by_name = linked_by(query, [made], name or old)
    linked.doubts |= by_name.doubts
    for path, splice in by_name.splices:
        if is_free:
            linked.splices.append((path, splice))
        else:
            linked.doubts[Word(path, splice.start, splice.end)] = reasons.MADE_OF_THE_NAME
