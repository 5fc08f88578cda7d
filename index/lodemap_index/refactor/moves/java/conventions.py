"""Doubt what rests on a type's package although nothing spells the package out."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping

from lodemap_index.languages.java.java_lang import JAVA_LANG
from lodemap_index.model.locations import PossibleUse
from lodemap_index.refactor.moves.java.java_file import Import, JavaFile
from lodemap_index.refactor.moves.java.relocation import Relocation, TopType, joined
from lodemap_index.refactor.moves.java.source_roots import is_resource
from lodemap_index.refactor.moves.java.written_names import WrittenName

_BY_PACKAGE = ("getResource", "getResourceAsStream", "getPackage", "getPackageName")
_OF_OWN_CLASS = re.compile(
    rb"(?<!\w\.)\bgetClass\(\)\s*\.\s*(\w+)|\bthis\.getClass\(\)\s*\.\s*(\w+)"
)
_ABSOLUTE = re.compile(rb'\s*\(\s*"/')
_RELATIVE = re.compile(rb'\s*\(\s*"([^"]+)"\s*\)')
_GENERATED = re.compile(
    r"(?:Q|Immutable|Modifiable|Dagger|Hilt_|Auto\w*?_)(\w+?)(?:_\w+)?"
    r"|(\w+?)(?:_\w*|Impl|Builder|Factory|Assert)"
)
_ANNOTATION = re.compile(rb"(?m)^@(?:\w+\.)*(\w+)")
_ONLY_FOR_CHECKERS = re.compile(
    rb"(?i).*null.*|CheckReturnValue|Suppress\w+|Deprecated|Version|Export"
)


def convention_doubts(
    move: Relocation, files: Iterable[JavaFile], paths: Mapping[str, str]
) -> Iterator[PossibleUse]:
    """`paths` has all the files that move, of any kind."""
    for file in files:
        yield from _lookups_by_package(file, paths)
        yield from _generated_types(file)
        for name in file.names:
            if name.parts == ("native",) and name.where == "code" and _is_repackaged(file, name):
                yield PossibleUse(
                    file.path, *name.head_span, "its C function bears the old package"
                )
    yield from _companion_files(move, paths)
    yield from _package_annotations(move)


def _is_repackaged(file: JavaFile, name: WrittenName) -> bool:
    return file.move.new_package(file.path, name.start) != file.package


def _lookups_by_package(file: JavaFile, paths: Mapping[str, str]) -> Iterator[PossibleUse]:
    """`getClass().getResource("a.txt")` and `Cart.class.getPackage()`."""
    move, found = file.move, list[tuple[int, int, str, str, str]]()
    for call in _OF_OWN_CLASS.finditer(file.text):
        method, new = (call[1] or call[2]).decode(), move.new_package(file.path, call.start())
        found.append((*call.span(), method, file.package, new))
    literals = [name for name in file.names if "class" in name.parts[1:-1]]
    for name, ours in file.types_used(literals):
        found.append((name.start, name.end, name.parts[-1], ours.package, move.package_after(ours)))
    for start, end, method, old, new in found:
        if old == new or method not in _BY_PACKAGE or _ABSOLUTE.match(file.text, end):
            continue
        if method.startswith("getPackage"):
            yield PossibleUse(file.path, start, end, "gives another package now")
        elif not _follows(_RELATIVE.match(file.text, end), old, new, paths):
            yield PossibleUse(file.path, start, end, "looks in the folder of another package now")


def _follows(named: re.Match[bytes] | None, old: str, new: str, paths: Mapping[str, str]) -> bool:
    """Whether a resource moves along with the package."""
    if named is None:
        return False
    was, now = (f"/{_folder(p)}/{named[1].decode(errors='replace')}" for p in (old, new))
    return any(f"/{a}".endswith(was) and f"/{b}".endswith(now) for a, b in paths.items())


def _folder(package: str) -> str:
    return package.replace(".", "/")


def _generated_types(file: JavaFile) -> Iterator[PossibleUse]:
    """An annotation processor writes `QCart` or `Cart_` into the package of `Cart`."""
    move = file.move
    for statement in file.statements:
        package, _, rest = re.sub(r"\.(?=[A-Z])", " ", Import.of(statement).name).partition(" ")
        name = rest.partition(" ")[0]
        if package in move.left and name and not move.before(package, name, file.path):
            model = _model_of(move, package, name, file.path)
            if model and move.package_after(model) != package:
                why = f"may be generated from {model.name}, in its new package"
                yield PossibleUse(file.path, statement.start, statement.end, why)
    seen = set(JAVA_LANG)
    for each in file.names:
        head = each.head
        if each.where != "code" or head in seen or not head[0].isupper() or head.isupper():
            continue
        seen.add(head)
        if file.meaning(head).qualified or (found := file.free(each)) is None or found.hits:
            continue
        here, stars = move.new_package(file.path, each.start), file.stars_behind(each)
        packages = [file.package, *(star.name for star in stars if file.is_ours(star))]
        models = [_model_of(move, package, head, file.path) for package in packages]
        if model := next(filter(None, models), None):
            there = move.package_after(model)
            is_lost = here != there and (there != model.package or model.package == file.package)
        else:
            is_lost = here != file.package and not stars and not file.has_unread_base
        if is_lost:
            why = "is not in the workspace; if it is generated, it needs an import"
            yield PossibleUse(file.path, *each.head_span, why)


def _model_of(move: Relocation, package: str, name: str, asker: str) -> TopType | None:
    found = _GENERATED.fullmatch(name)
    return move.before(package, found[1] or found[2], asker) if found else None


def _companion_files(move: Relocation, paths: Mapping[str, str]) -> Iterator[PossibleUse]:
    """As `shop/CartMapper.xml` among the resources, and `META-INF/services/shop.Cart`."""
    snapshot = move.query.snapshot
    by_path = {f"{_folder(each.package)}/{each.name}": each for each in move.repackaged}
    by_name = {each.qualified: each for each in move.repackaged if each.package}
    for path in (*snapshot.not_code, *snapshot.skipped) if by_path else ():
        folder, name = posixpath.split(path)
        stem = f"/{folder}/{re.split(r'[-._$]', name)[0]}"
        endings = (stem[at + 1 :] for at in range(len(stem)) if stem[at] == "/")
        owner = next((by_path[ending] for ending in endings if ending in by_path), None)
        is_beside = owner and (is_resource(path) or folder == posixpath.dirname(owner.path))
        if owner and is_beside and not name.endswith(".class"):
            to = _folder(move.package_after(owner))
            if not posixpath.dirname(paths.get(path, path)).endswith(f"/{to}"):
                why = f"{name} is looked for beside it, so it belongs in {to}/"
                yield PossibleUse(owner.path, *owner.span, why)
        named = by_name.get(re.split(r"\$|\.imports\Z", name)[0])
        if named and move.name_after(named) not in paths.get(path, ""):
            yield PossibleUse(named.path, *named.span, f"{path} bears its old name")


def _package_annotations(move: Relocation) -> Iterator[PossibleUse]:
    """Those of `package-info.java`, such as `@XmlSchema`, hold for each type of the package."""
    packages = {each.package for each in move.repackaged}
    packages |= {move.package_after(each) for each in move.repackaged}
    packages |= {
        p for path in move.pieces for p in (move.old_package(path), move.new_package(path))
    }
    marks: dict[str, set[bytes]] = {}
    for path in (path for package in packages for path in move.members.get(package, ())):
        if path.endswith("package-info.java"):
            found = _ANNOTATION.findall(move.query.source(path).data)
            marks[path] = {each for each in found if not _ONLY_FOR_CHECKERS.fullmatch(each)}
    for package in sorted({move.old_package(path) for path, found in marks.items() if found}):
        had = {
            mark for p, found in marks.items() if move.old_package(p) == package for mark in found
        }
        for each in move.all_of(package):
            home = move.package_after(each)
            has = {
                mark for p, found in marks.items() if move.new_package(p) == home for mark in found
            }
            if lost := had - has:
                why = f"loses @{min(lost).decode()} of {joined(package, 'package-info')}"
                yield PossibleUse(each.path, *each.span, why)
