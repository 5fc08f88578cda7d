"""Follow an expression back to where its type comes from, for what its values do not say.

Values serve to find members, so they have no null, no pointer and no alias. For `user` in

    def find() -> User | None: ...
    user = find()

they are just `User`. The origin is the annotation of `find`, whose text is the true type. Where a
type is put together from several origins, their nulls are gathered; and where one is known to have
lost something on the way, as from inside a type argument, the type is not to be shown.
"""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lodemap_index.db.query import Query
from lodemap_index.model import exprs
from lodemap_index.model.declarations import DATA_KINDS, INDEX, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.navigation.null_tests import may_be_tested
from lodemap_index.navigation.type_spellings import spelled, spelling_of
from lodemap_index.navigation.written_types import Written, split, written
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.application import Application
from lodemap_index.resolve.calls import applications
from lodemap_index.resolve.values import Const, Decl, Function, Hit, Instance, Origin, Unit, free_in

_MOST_STEPS = 1500
_DEEPEST = 60
_SOME_NULL = "(null)"
"""Until the text of a declaration tells which of its language's it is."""
_NULLABLE_COLUMN = re.compile(r"\bnull(able)?=True")
_OPTIONAL = re.compile(r"(?:\w+\.)?Optional\[")


@dataclass(frozen=True)
class TypeOrigin:
    text: str = ""
    """The type as it is written, if that is all of it."""
    nulls: frozenset[str] = frozenset()
    is_lossy: bool = False
    """Whether the values, even with the nulls, would spell another type than the true one."""
    awaited: "TypeOrigin | None" = None

    @property
    def is_plain(self) -> bool:
        return not self.nulls and not self.is_lossy

    @property
    def can_be_spelled(self) -> bool:
        return not self.is_lossy and _SOME_NULL not in self.nulls


_PLAIN = TypeOrigin()
_LOST = TypeOrigin(is_lossy=True)


class Origins:
    """Serves one question, which is asked in `here`."""

    def __init__(self, query: Query, here: Unit) -> None:
        self._query, self._r, self._here = query, query.resolver, here
        self._spelling = spelling_of(here.language.name)
        self._known: dict[tuple[Unit, int], TypeOrigin] = {}
        self._depth = 0
        self._in_annotation = False

    def of(self, unit: Unit, number: int) -> TypeOrigin:
        if number == NONE:
            return _PLAIN
        if (known := self._known.get((unit, number))) is not None:
            return known
        is_foreign = unit.language is not self._here.language
        if is_foreign or len(self._known) > _MOST_STEPS or self._depth > _DEEPEST:
            return _LOST
        self._known[unit, number] = _PLAIN  # A cycle adds nothing of its own.
        self._depth += 1
        found = self._known[unit, number] = self._of(unit, number)
        self._depth -= 1
        return found

    def of_hits(self, hits: Sequence[Hit], receiver: TypeOrigin = _PLAIN) -> TypeOrigin:
        hits = [hit for hit in hits if not hit.decl.binding.flags & Flag.SETTER]
        if hits and hits[0].decl.is_member:
            typed = {hit.decl.owner for hit in hits if hit.decl.binding.type != NONE}
            hits = [h for h in hits if h.decl.binding.type != NONE or h.decl.owner not in typed]
        return _either([self._of_hit(hit, receiver) for hit in hits])

    def _of(self, unit: Unit, number: int) -> TypeOrigin:
        match expr := unit.exprs[number]:
            case exprs.Either(_, then, otherwise):
                is_first = self._r.value(unit, number) == self._r.value(unit, then)
                return self.of(unit, then if is_first else otherwise)
            case exprs.Name() | exprs.Member() | exprs.Keyword():
                receiver = self.of(unit, expr.base) if isinstance(expr, exprs.Member) else _PLAIN
                resolved = self._r.resolve(unit, number)
                found = self.of_hits(resolved.hits, receiver)
                return replace(found, text="") if resolved.open else found
            case exprs.Union(options):
                each = [self.of(unit, option) for option in options]
                return _either(each) if each else TypeOrigin(nulls=frozenset([_SOME_NULL]))
            case exprs.Call():
                return self._of_call(unit, expr)
            case exprs.Typed(name, args):
                aliases = [self._of_alias(hit.decl) for hit in self._r.resolve(unit, name).hits]
                return _either([*aliases, self._holding(unit, args)])
            case exprs.Items(items) if self._spelling.array and not self._in_annotation:
                return self._of_array(unit, items)
            case exprs.Builtin(_, inner) | exprs.Items(inner):
                return self._holding(unit, inner) if self._spelling.is_exact else _LOST
            case exprs.Project():
                return self._of_part(unit, expr)
            case exprs.Narrowed():
                return self._of_narrowed(unit, number, expr)
            case exprs.Argument():
                return self._of_argument(unit, expr)
            case exprs.Operator() | exprs.Intersect():
                return _LOST
        return _PLAIN

    def _of_type(self, unit: Unit, number: int, text: str) -> TypeOrigin:
        was_in_annotation, self._in_annotation = self._in_annotation, True
        found = self.of(unit, number)
        self._in_annotation = was_in_annotation
        return self._with_optionals(self._with_named_nulls(found, text), text)

    def _with_optionals(self, found: TypeOrigin, text: str) -> TypeOrigin:
        """`Optional[T]` is lowered as `T`."""
        if self._spelling.nulls and (count := len(_OPTIONAL.findall(text))):
            options = split(re.sub("^ *= *|[\"']", "", text), "|")
            outermost = sum(1 for each in options if _OPTIONAL.match(each))
            nulls = found.nulls.union(self._spelling.nulls if outermost else ())
            return replace(found, nulls=nulls, is_lossy=found.is_lossy or count > outermost)
        return found

    def _holding(self, unit: Unit, inner: Sequence[int]) -> TypeOrigin:
        return _PLAIN if all(self.of(unit, each).is_plain for each in inner) else _LOST

    def _of_array(self, unit: Unit, items: Sequence[int]) -> TypeOrigin:
        """To the resolver, a literal is a tuple."""
        names = {spelled(self._r, self._r.value(unit, each), self._spelling) for each in items}
        if len(names) != 1 or not self._holding(unit, items).is_plain:
            return _LOST
        name = names.pop()
        return TypeOrigin(f"{name}[]" if name and " | " not in name else "", is_lossy=True)

    def _of_narrowed(self, unit: Unit, number: int, test: exprs.Narrowed) -> TypeOrigin:
        found = self.of(unit, test.subject)
        before, after = self._r.value(unit, test.subject), self._r.value(unit, number)
        if not test.holds and test.test != "tag":
            return found if before == after else replace(found, text="")
        if before == after and not found.nulls:
            return found
        # What has turned out to be two things at once has the values of a union.
        is_both = len(after) > len(before) and set(before) <= set(after)
        return _LOST if found.is_lossy or is_both else _PLAIN

    def _of_alias(self, decl: Decl) -> TypeOrigin:
        binding = decl.binding
        if binding.kind not in ("type", *DATA_KINDS) or binding.denotes == NONE:
            return _PLAIN
        if decl.unit.origin is Origin.PRELUDE and decl.unit.language.computed_types:
            return _LOST  # Such as `Partial<T>`, which is sketched as `T`.
        return self._of_type(decl.unit, binding.denotes, written(self._query, decl).statement)

    def _of_hit(self, hit: Hit, receiver: TypeOrigin) -> TypeOrigin:
        decl, binding = hit.decl, hit.decl.binding
        if hit.held is not None:
            return self._of_held(decl)
        if binding.kind not in (*DATA_KINDS, "parameter", "property"):
            return TypeOrigin(is_lossy=receiver.is_lossy)
        text = written(self._query, decl)
        found = self._declared(decl, text, receiver.is_lossy)
        if binding.kind == "field" and (getter := decl.unit.language.descriptor_member):
            if self._r.member(self._r.value(decl.unit, binding.type), getter).hits:
                return replace(found, text="")
            if self._may_be_replaced(decl, getter):
                return _LOST
            if hit.bound and binding.type == NONE and _NULLABLE_COLUMN.search(text.statement):
                return _with_null(found, self._spelling.nulls[0])
        if "undefined" in self._spelling.nulls and text.value.startswith("?"):
            return _with_null(found, "undefined")
        return found

    def _may_be_replaced(self, field: Decl, getter: str) -> bool:
        """`name = CharField()` is a string on an instance, by a metaclass that is not followed."""
        binding, installed = field.binding, self._query.installed(field.unit.language)
        if binding.type != NONE or binding.flags & Flag.ATTACHED:
            return False
        values = self._r.value(field.unit, binding.value)
        return not self._r.member(values, getter).hits and any(
            base.is_installed and not installed.is_standard(base.unit.path)
            for value in values
            if isinstance(value, Instance)
            for base in ancestry(self._r, value.decl).classes
        )

    def _of_held(self, decl: Decl) -> TypeOrigin:
        """Of a member whose values a mapped type or a framework has replaced."""
        if not decl.unit.language.descriptor_member:
            return _LOST
        is_nullable = _NULLABLE_COLUMN.search(written(self._query, decl).statement)
        return _with_null(_PLAIN, self._spelling.nulls[0]) if is_nullable else _PLAIN

    def _declared(self, decl: Decl, text: Written, is_given_lossy: bool) -> TypeOrigin:
        """What a variable holds, or a function returns."""
        unit, binding, is_exact = decl.unit, decl.binding, self._spelling.is_exact
        if binding.type == NONE and not text.type:
            return self._initialized(decl, text, is_given_lossy)
        found = self._of_type(unit, binding.type, text.type)
        is_generic = bool(free_in(self._r.value(unit, binding.type)))
        if re.search(r"\bSelf\b", text.type) and (owner := decl.owner) and not is_exact:
            # An extension is named after its type.
            is_plain = owner.binding.kind != "interface" and not owner.binding.type_params
            name = owner.binding.name if is_plain and decl.is_member else ""
            is_generic = not name or "Self::" in text.type
            text = text._replace(type=re.sub(r"\bSelf\b", name or "Self", text.type))
        is_lossy = (
            found.is_lossy
            or self._has_marks(text.type)
            or (is_generic and (is_given_lossy or not is_exact))
            or (not text.type and not is_exact)
        )
        is_whole = not is_generic and not binding.flags & (Flag.REST | Flag.KEYWORD_REST)
        return TypeOrigin(
            self._seen_here(text.type, unit) if is_whole else "", found.nulls, is_lossy
        )

    def _seen_here(self, text: str, unit: Unit) -> str:
        if unit.language.nominal and not re.search(r"\b(Literal|Annotated)\b", text):
            # Without the quotes of a forward reference, and what only matters to a checker.
            return re.sub(r"\bLiteralString\b", "str", re.sub("[\"']", "", text))
        clause = self._spelling.package_clause
        if text and clause and posixpath.dirname(unit.path) != posixpath.dirname(self._here.path):
            found = re.search(clause, self._query.snapshot.source(unit.path).text(0, 50_000))
            return (
                re.sub(r"(?<![\w.])(?=[A-Z]\w*\b(?![. ]))", f"{found[1]}.", text) if found else ""
            )
        return text

    def _initialized(self, decl: Decl, text: Written, is_given_lossy: bool) -> TypeOrigin:
        unit, number, value = decl.unit, decl.binding.value, text.value
        found = self._with_named_nulls(self.of(unit, number), value)
        if not self._spelling.nulls:
            return self._unless_marked(found, text, unit)
        if re.search(r"\sand\s|&&", value) or (found.nulls and self._may_be_narrowed(decl, number)):
            return _LOST
        if re.search(r"\sor\s|\?\?|\|\|", value) and (found.nulls or "?." in value):
            return self._of_last_option(unit, number, value)
        if found.nulls and (value.rstrip().endswith("!") or self._has_default(text)):
            return _LOST
        if "?." in value:
            is_chain = re.fullmatch(r" *= *(await )?[\w$.?!()\[\]\s]+", value) and not re.search(
                r"\w \w|\s\?\s|= *!", value.replace("await ", "")
            )
            return _with_null(found, "undefined") if is_chain else _LOST
        if self._spelling.array and " + " in value and len(self._r.value(unit, number)) > 1:
            return _LOST  # To the resolver, a sum is a number or a string.
        return replace(found, is_lossy=True) if is_given_lossy else found

    def _has_default(self, text: Written) -> bool:
        """As in `const { size = 1 } = options`."""
        return (
            text.value.startswith(" = ")
            and bool(re.search(r"[{\[,]\s*$|^\s*$", text.lead))
            and ("undefined" in self._spelling.nulls)
        )

    def _unless_marked(self, found: TypeOrigin, text: Written, unit: Unit) -> TypeOrigin:
        """Taking an address, say, leaves the values as they are."""
        flat, raw = (
            re.sub(r"^ *:?= *", "", each).rstrip() for each in (text.value, text.statement)
        )
        for pattern, template in self._spelling.literals.items():
            literal = re.fullmatch(pattern, flat if "_*" in pattern else raw)
            if literal and re.match(" *:?=", text.value) and not text.lead.rstrip().endswith(","):
                return TypeOrigin(self._seen_here(literal.expand(template), unit), is_lossy=True)
        if not re.search(self._spelling.plain_binding, text.lead):
            return _LOST
        is_enclosed = re.match(r"[({]|(if|match|when|switch|unsafe)\b", flat)
        in_pattern = "" if "=" in text.value else text.rest_of_line
        seen = (raw if is_enclosed else flat, in_pattern, text.lead[-4:])
        return _LOST if any(map(self._has_marks, seen)) else found

    def _may_be_narrowed(self, decl: Decl, number: int) -> bool:
        """Whether it is given a variable that a test may have shown to be no null."""
        expr = decl.unit.exprs[number] if number != NONE else None
        if isinstance(expr, exprs.Union):
            return any(self._may_be_narrowed(decl, each) for each in expr.options)
        if not isinstance(expr, exprs.Name | exprs.Member):
            return isinstance(expr, exprs.Narrowed)
        if decl.unit.origin is Origin.PRELUDE or not self.of(decl.unit, number).nulls:
            return False
        end = decl.binding.end + len(written(self._query, decl).statement.encode())
        return may_be_tested(self._query, decl.unit.path, expr.name, end)

    def _of_last_option(self, unit: Unit, number: int, value: str) -> TypeOrigin:
        """`a or b` is no null unless `b` is one."""
        expr = unit.exprs[number] if number != NONE else None
        if (
            not isinstance(expr, exprs.Union)
            or not expr.options
            or re.search(r"\s(if|\?)\s", value)
        ):
            return _LOST
        if "?." in re.split(r"\?\?|\|\|", value)[-1]:
            return _LOST
        found = [self.of(unit, each) for each in expr.options]
        last = self._with_named_nulls(found[-1], value)
        return TypeOrigin("", last.nulls, any(each.is_lossy for each in found))

    def _of_call(self, unit: Unit, call: exprs.Call) -> TypeOrigin:
        found = []
        for applied in applications(self._r, unit, call):
            if not isinstance(applied, Application):
                return _LOST
            runs, is_given_lossy = applied.runs, self._is_given_lossy(applied)
            if runs is None or applied.makes is not None:
                is_generic = runs is not None and bool(runs.binding.type_params)
                found.append(_LOST if is_generic and is_given_lossy else _PLAIN)
            elif not self._spelling.is_exact and runs.unit.origin is Origin.PRELUDE:
                return _LOST
            else:
                found.append(self._returned(runs, is_given_lossy))
                if self._is_nullable_sketch(unit, call, runs):
                    found[-1] = _with_null(found[-1], self._spelling.nulls[0])
        return _either(found) if found else _LOST

    def _is_nullable_sketch(self, unit: Unit, call: exprs.Call, runs: Decl) -> bool:
        if runs.unit.origin is not Origin.PRELUDE or runs.owner is None:
            return False
        called = f"{runs.owner.binding.name}.{getattr(unit.exprs[call.callee], 'name', '')}"
        return re.fullmatch(self._spelling.nullable_sketches, called) is not None

    def _is_given_lossy(self, applied: Application, but: int = NONE) -> bool:
        """Whether something that decides its type arguments has a null, or has lost something."""
        unit, call, result = applied.unit, applied.call, applied.signature
        decided = None
        if result and applied.makes is None and result.binding.type != NONE and but == NONE:
            decided = free_in(self._r.value(result.unit, result.binding.type))
            if not decided:
                return False
        given = list(call.type_args)
        for position, (arg, taker) in enumerate(zip(call.args, applied.receivers, strict=False)):
            wanted = self._r.value(taker.unit, taker.binding.type) if taker else ()
            free, is_function = free_in(wanted), any(isinstance(v, Function) for v in wanted)
            if position != but and (is_function or (free if decided is None else free & decided)):
                given.append(arg)
        results = [self._of_callback(unit, each) for each in given]
        return self.of(unit, call.callee).is_lossy or not (
            self._holding(unit, given).is_plain and all(each.is_plain for each in results)
        )

    def _of_callback(self, unit: Unit, number: int) -> TypeOrigin:
        """Its result."""
        functions = [
            v.signatures[0] for v in self._r.value(unit, number) if isinstance(v, Function)
        ]
        return _either([self._returned(each, False) for each in functions])

    def _returned(self, function: Decl, is_given_lossy: bool) -> TypeOrigin:
        text, language = written(self._query, function), function.unit.language
        found = self._declared(function, text, is_given_lossy)
        if function.binding.type == NONE and (found.nulls or not self._spelling.is_exact):
            return _LOST  # What it returns may have been tested.
        if function.binding.decorated != NONE and re.match(
            r"(\w+\.)?(Async)?(Iter|Gen)", found.text
        ):
            return replace(found, text="")  # As by `contextmanager`.
        if re.search(r"^\w+ is |^asserts |\bType(Guard|Is)\[|\bMaybeNone\b", found.text):
            return replace(found, text="")
        # In some languages, what is written of an `async` function is the result of awaiting it.
        is_bare = self._spelling.place == "colon" and not language.computed_types
        if (
            is_bare
            and re.search(r"\basync\b", text.lead)
            and not re.match(r"[\w.]*Async", text.type)
        ):
            return TypeOrigin(is_lossy=True, awaited=found)
        return replace(found, text="") if function.binding.type == NONE else found

    def _of_argument(self, unit: Unit, argument: exprs.Argument) -> TypeOrigin:
        """What a callback is expected to be. Its parameters come from the rest of the call."""
        call = unit.exprs[argument.call]
        assert isinstance(call, exprs.Call)
        is_whole = self._spelling.is_exact and all(
            isinstance(each, Application) and not self._is_given_lossy(each, argument.position)
            for each in applications(self._r, unit, call)
        )
        return _PLAIN if is_whole else _LOST

    def _of_part(self, unit: Unit, part: exprs.Project) -> TypeOrigin:
        whole = self.of(unit, part.base)
        if part.how == "pointee":
            return whole
        if part.how == "awaited" and whole.awaited:
            return whole.awaited
        if text := self._written_part(whole.text, part):
            nulls = frozenset(split(text, "|")).intersection(self._spelling.nulls)
            return self._with_optionals(TypeOrigin(text, nulls, whole.is_lossy), text)
        if whole.is_lossy or not self._spelling.is_exact:
            return _LOST
        if part.how == "result":
            return self._of_callback(unit, part.base)
        if part.how == "item" and unit.language.subscripts_members:
            return self._of_item(unit, part)
        return self._of_parameter(unit, part) if part.how == "parameter" else _PLAIN

    def _of_item(self, unit: Unit, part: exprs.Project) -> TypeOrigin:
        keys = [key.text for key in self._r.value(unit, part.operand) if isinstance(key, Const)]
        found = (self._r.member(self._r.value(unit, part.base), key).hits for key in (*keys, INDEX))
        return self.of_hits(next(filter(None, found), ()))

    def _of_parameter(self, unit: Unit, part: exprs.Project) -> TypeOrigin:
        functions = [v for v in self._r.value(unit, part.base) if isinstance(v, Function)]
        return _either(
            [
                self._of_hit(Hit(Decl(signature.unit, number)), _PLAIN)
                for signature in (each.signatures[0] for each in functions)
                for number in signature.binding.params[part.operand : part.operand + 1]
            ]
        )

    def _written_part(self, text: str, part: exprs.Project) -> str:
        pattern = self._spelling.parts.get(part.how)
        found = pattern and len(split(text, "|")) == 1 and re.fullmatch(pattern, text)
        inner = found[found.lastindex or 0] if found else ""
        if part.how != "position":
            return inner
        items = split(inner, ",")
        if self._spelling.place == "after" and any(re.match(r"(?!chan )\w+ ", i) for i in items):
            items = [each.partition(" ")[2] for each in items]  # Its results have names.
        return items[part.operand] if 0 <= part.operand < len(items) else ""

    def _with_named_nulls(self, found: TypeOrigin, text: str) -> TypeOrigin:
        if _SOME_NULL not in found.nulls:
            return found
        words = self._spelling.nulls
        if len(words) > 1:
            words = tuple(word for word in words if re.search(rf"(?<![=!]= )\b{word}\b", text))
        if not words:
            return replace(found, is_lossy=True)
        return replace(found, nulls=(found.nulls - {_SOME_NULL}).union(words))

    def _has_marks(self, text: str) -> bool:
        return bool(self._spelling.keeps and re.search(self._spelling.keeps, text))


def _either(origins: Sequence[TypeOrigin]) -> TypeOrigin:
    if len(set(origins)) == 1:
        return origins[0]
    texts = {each.text for each in origins}
    nulls = frozenset[str]().union(*(each.nulls for each in origins))
    text = texts.pop() if len(texts) == 1 else ""
    return TypeOrigin(text, nulls, any(each.is_lossy for each in origins))


def _with_null(found: TypeOrigin, null: str) -> TypeOrigin:
    text = found.text
    if text and null not in split(text, "|") and text not in ("any", "unknown"):
        text = f"({text}) | {null}" if len(split(text, "=>")) > 1 else f"{text} | {null}"
    return TypeOrigin(text, found.nulls | {null}, found.is_lossy)
