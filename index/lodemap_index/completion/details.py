"""What is worked out only for the suggestion that is selected: its docs, and its import."""

from lodemap_index.completion.probe import Probe, Word, word_at
from lodemap_index.db.query import Query
from lodemap_index.model.facts import Role
from lodemap_index.navigation.import_candidates import chosen_import, supplying_import
from lodemap_index.navigation.type_names import typed_name
from lodemap_index.refactor.imports import add_imports
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Splice
from lodemap_index.resolve.values import Decl
from lodemap_index.resolve.visibility import follow


def declared_near(query: Query, path: str, name: str, offset: int) -> list[Decl]:
    """What a suggestion stands for. Its file may have been typed in since."""
    if (entry := query.snapshot.find(path)) is None or not entry.dialect:
        return []
    unit = query.unit(path)
    named = [(abs(b.at - offset), n) for n, b in enumerate(unit.bindings) if b.name == name]
    hits = follow(query.resolver, unit, [min(named)[1]]).hits if named else ()
    return [hit.decl for hit in hits if query.snapshot.find(hit.decl.unit.path)]


def declared_type(query: Query, decl: Decl) -> str:
    """For a variable or a field, its name with its type, if that is known."""
    sites = decl.unit.facts.sites(decl.binding.name)
    own = (site for site in sites if site.role == Role.DECLARE and site.node == decl.number)
    return next((typed_name(query, decl.unit, site) for site in own), "")


def import_for(
    overlay: Overlay, path: str, start: int, name: str, source: str
) -> tuple[str, list[Splice]]:
    """The statement that imports a name, and the changes that add it.

    The name, or a member of it, is to stand at `start`.
    """
    text, language = overlay.query.source(path).data, overlay.query.snapshot.language(path)
    if language is None or (source and source not in overlay.query.snapshot.entries):
        return "", []
    # How a name is imported depends on how it is used. A package is only ever used by a member.
    word = Word(start, word_at(text, start, language).end, "")
    if text[:start].endswith((b".", b"::")) and not text[:start].endswith(b".."):
        statement = supplying_import(Probe(overlay, path, word).query, path, name)
    else:
        after = b".A" if language.structural else b""
        query = Probe(overlay, path, word, name, after).query
        statement = chosen_import(query, path, name, source)
    if not statement:
        return "", []
    add_imports(revision := Revision(overlay), {path: [statement]})
    return statement, [each for file in revision.files.values() for each in file.splices]
