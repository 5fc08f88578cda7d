"""Add import statements to a file: join one that is there, or place a new one, and never double."""

import re
from collections.abc import Iterator, Mapping, Sequence

from lodemap_base.errors import Refusal, quoted
from lodemap_index.languages.import_syntax.homes import Home
from lodemap_index.languages.import_syntax.written import Span, Written
from lodemap_index.languages.spec import Modules
from lodemap_index.model.imports import ImportedName
from lodemap_index.refactor.imports.habits import Nearby, Neighbourhood
from lodemap_index.refactor.imports.insertion import first_import, next_to
from lodemap_index.refactor.imports.joining import Joiner
from lodemap_index.refactor.imports.placing import Placer
from lodemap_index.refactor.imports.reading import ImportFile, given_for, import_file
from lodemap_index.refactor.imports.removing import without
from lodemap_index.refactor.imports.wrapping import laid_out, width_for
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.trivia import indent_at


def add_imports(revision: Revision, statements: Mapping[str, Sequence[str]]) -> None:
    """Each is source text, and may be several statements."""
    overlay, splices = revision.overlay, {}
    given: dict[tuple[str, str], ImportFile] = {}
    neighbourhood = Neighbourhood(revision.base)
    for path, texts in statements.items():
        if not texts:
            continue
        file, language = import_file(overlay, path), overlay.query.snapshot.language(path)
        if file is None or language is None:
            raise Refusal(
                f"{quoted(path)} is in no language that has imports; change its text with `old`"
                " and `new`"
            )
        modules = overlay.query.snapshot.modules(language)
        adder = _Adder(overlay, file, neighbourhood.of(path), modules)
        for text in dict.fromkeys(texts):
            if (key := (file.parsed.dialect, text)) not in given:
                given[key] = given_for(overlay, file, text)
            adder.add(given[key])
        splices[path] = adder.file.splices
    revision.splice(splices)


class _Adder:
    def __init__(
        self, overlay: Overlay, file: ImportFile, nearby: Nearby, modules: Modules
    ) -> None:
        self.file, self._syntax = file, file.syntax
        self._overlay, self._nearby, self._modules = overlay, nearby, modules
        self._original = file
        self._width = width_for(overlay.query, file)

    def add(self, given: ImportFile) -> None:
        for new in given.imports:
            names = {(name.name, name.local): name for name in new.statement.names}.values()
            if left := [name for name in names if not self._settle(given, new, name)]:
                self._add_statement(given, new, left)

    def _settle(self, given: ImportFile, new: Written, name: ImportedName) -> bool:
        """Whether a name is there already, or has now joined a statement."""
        syntax = self._syntax
        if any(syntax.covers(old, has, new, name) for old, has in self._in_force(new)):
            return True
        self._check_is_free(given, new, name)
        if weaker := [
            has
            for old, has in self._in_force(new)
            if name.local and has.local == name.local and syntax.covers(new, name, old, has)
        ]:  # As one that is only for types, or only under a condition.
            self.file = without(self.file, weaker, self._width)
        if any(_comments_of(given, new)):
            return False
        others = self._leading(syntax.home(self.file.parsed, new), new, [name])
        spelled = given.text[name.start : name.end]
        changed = Joiner(self.file, self._nearby, self._width).joined(others, new, name, spelled)
        self.file = changed or self.file
        return changed is not None

    def _in_force(self, new: Written) -> Iterator[tuple[Written, ImportedName]]:
        """Where `./a` and `@/a` bind one name and are one file, it is spelled as the new one is."""
        module, bound = new.statement.module, {name.local for name in new.statement.names} - {""}
        for old in self.file.imports:
            if not old.statement.is_top_level and not old.is_certain:
                continue
            for name in old.statement.names:
                if name.local in bound and self._are_one_file(old.statement.module, module):
                    yield old._replace(statement=old.statement._replace(module=module)), name
                else:
                    yield old, name

    def _are_one_file(self, module: str, other: str) -> bool:
        path = self.file.parsed.path
        found = self._modules.find(path, module) if module != other else ""
        return found in self._overlay.query.snapshot.entries and found == self._modules.find(
            path, other
        )

    def _check_is_free(self, given: ImportFile, new: Written, name: ImportedName) -> None:
        syntax, parsed = self._syntax, self.file.parsed
        if not (local := syntax.bound_by(new, name)):
            return
        for old, has in self._in_force(new):
            is_other = syntax.origin(old, has) != syntax.origin(new, name)
            if is_other and syntax.bound_by(old, has) == local:
                raise Refusal(
                    f"{quoted(parsed.path)} already imports `{has.local}`, by"
                    f" {quoted(' '.join(parsed.between(*old.span).split()))}, so"
                    f" {quoted(given.parsed.between(*new.span))} would clash with it; give it"
                    " another name, or change that import with `old` and `new`"
                )

    def _leading(self, home: Home, new: Written, names: Sequence[ImportedName]) -> list[Written]:
        """The imports above the first definition, and above the first use of some names."""
        file = self.file
        words = b"|".join(re.escape(name.local.encode()) for name in names if name.local)
        use = re.compile(rb"(?<![\w.])(?:%b)\b" % words) if words else None
        by_span: dict[Span, list[Written]] = {}
        for each in file.imports:
            for span in {each.span, each.declaration}:
                by_span.setdefault(span, []).append(each)
        found: list[Written] = []
        for piece in home.pieces:
            if piece.start < home.start or piece.is_comment:
                continue
            if imports := by_span.get((piece.start, piece.end)):
                found += (each for each in imports if self._syntax.is_at_home(each, new))
            elif piece.is_definition or (use and use.search(file.text, piece.start, piece.end)):
                break
        return found

    def _add_statement(self, given: ImportFile, new: Written, names: list[ImportedName]) -> None:
        syntax, (above, after) = self._syntax, _comments_of(given, new)
        if dropped := {n for each in given.imports for n in each.statement.names} - {*names}:
            given = without(given, dropped, self._width)
            new = next(each for each in given.imports if each.statement.names)
        if needed := syntax.prerequisite(self.file.parsed, syntax.home(self.file.parsed, new)):
            self.add(given_for(self._overlay, self.file, needed))
        others = self._leading(syntax.home(self.file.parsed, new), new, names)
        if room := syntax.grouped(self.file.parsed, others):
            self.file = self.file.after([room])
        file = self.file
        home = syntax.home(file.parsed, new)
        others = self._leading(home, new, names)
        placer = Placer(file, self._nearby, self._modules)
        place = placer.place(others, given.parsed, new) if others else None
        model = self._original if self._original.imports else next(iter(self._nearby()), file)
        statement = syntax.spelled(model.parsed, model.imports, given.parsed, new)
        statement = statement.replace(b"\n" + indent_at(given.text, new.span[0]), b"\n")
        lines = above + syntax.beside(place.neighbour if place else None, statement) + after
        splice = next_to(file, home, place, lines) if place else first_import(file, home, lines)
        file = file.after([splice])
        written = range(splice.start, splice.start + len(splice.text))
        start = next((each.span[0] for each in file.imports if each.span[0] in written), None)
        if start is None:
            raise Refusal(
                f"{quoted(file.parsed.path)} has a syntax error where its imports belong; mend"
                " that first, or add the import with `old` and `new`"
            )
        self.file = laid_out(file, start, self._width)


def _comments_of(given: ImportFile, new: Written) -> tuple[bytes, bytes]:
    """Those above a statement and after it, which may tell a checker to let it pass."""
    text, (start, end) = given.text, new.span
    above = [text[slice(*comment)] + b"\n" for comment in given.comments_above(start)]
    after = given.comment_after(end)
    return b"".join(reversed(above)), text[end : after[1]] if after else b""
