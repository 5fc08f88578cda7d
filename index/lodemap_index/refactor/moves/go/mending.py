"""Check a relocation, and change the code to fit it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from lodemap_index.refactor.imports import add_imports, remove_imports
from lodemap_index.refactor.moves.cuts import carry
from lodemap_index.refactor.moves.go import formatting
from lodemap_index.refactor.moves.go.doubts import Doubts
from lodemap_index.refactor.moves.go.import_checks import ImportChecks
from lodemap_index.refactor.moves.go.literals import Literals
from lodemap_index.refactor.moves.go.member_checks import check_members
from lodemap_index.refactor.moves.go.name_checks import check_names
from lodemap_index.refactor.moves.go.qualifiers import Qualifiers
from lodemap_index.refactor.moves.go.references import Reference, References
from lodemap_index.refactor.moves.go.relocation import Relocation
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Splice


def mend(revision: Revision, relocation: Relocation, own: Mapping[str, Sequence[Splice]]) -> None:
    """The caller's own splices are made at the same time, and the cuts are carried."""
    overlay, mark = revision.overlay, revision.mark()
    references = References(relocation)
    unsure = [use for package in relocation.split for use in check_members(relocation, package)]
    check_names(relocation, references)
    keys = Literals(overlay, relocation, references).keyed() if relocation.split else {}
    plans = _plans(relocation, references)
    ImportChecks(relocation, references, plans).run()
    for doubt in [*unsure, *Doubts(relocation, references, plans).found()]:
        revision.doubt(*doubt)

    splices = defaultdict[str, list[Splice]](list)
    for each in own, keys, *(plan.splices for plan in plans.values()):
        for path, more in each.items():
            splices[path] += more
    columns = [
        column
        for path in dict.fromkeys([*splices, *(cut.path for cut in relocation.cuts)])
        if path in relocation.workspace.files
        for column in formatting.columns_at(
            overlay,
            path,
            [s.start for s in splices[path]] + [c.start for c in relocation.cuts if c.path == path],
        )
    ]
    if relocation.cuts:
        carry(revision, relocation.cuts, relocation.destination, splices)
    else:
        revision.splice(splices)
    formatting.realign(revision, columns, mark)
    _change_imports(revision, plans, mark)


def _plans(relocation: Relocation, references: References) -> dict[str, Qualifiers]:
    held = defaultdict[str, list[Reference]](list)
    for use in references.all:
        held[use.holder].append(use)
    return {f.path: Qualifiers(relocation, references, f, held[f.path]) for f in references.files}


def _change_imports(revision: Revision, plans: Mapping[str, Qualifiers], mark: int) -> None:
    dropped = {
        revision.follow(path, each.path_start + 1, mark)
        for path, plan in plans.items()
        for each in plan.dropped
    }
    if dropped:
        paths = sorted({path for path, _ in dropped})
        remove_imports(revision, paths, lambda p, each, _: (p, each.module_span[0]) in dropped)
    formatting.sort_imports(
        revision,
        [
            revision.follow(path, each.path_start, mark)
            for path, plan in plans.items()
            for each in plan.redirected
        ],
    )
    if added := {path: plan.added for path, plan in plans.items() if plan.added}:
        add_imports(revision, added)
