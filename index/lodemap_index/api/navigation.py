"""Declarations and their uses, hierarchies, signatures and docs."""

from lodemap_index.model.locations import PossibleUse
from lodemap_index.navigation import route_targets, wired
from lodemap_index.navigation.called_overload import called_overload
from lodemap_index.navigation.centrality import outermost
from lodemap_index.navigation.conventions import conventions
from lodemap_index.navigation.docs import doc_of
from lodemap_index.navigation.hierarchy import subtypes, supertypes, types_of
from lodemap_index.navigation.import_candidates import supplying_import
from lodemap_index.navigation.mentions import reasons
from lodemap_index.navigation.mentions.possible import (
    likeliest_first,
    possible_uses,
    reason_of,
    unexplained,
)
from lodemap_index.navigation.mentions.unindexed import unindexed_warnings
from lodemap_index.navigation.places import (
    documentation,
    located,
    of_declarations,
    of_file,
    of_symbol,
    signature,
    symbol_of,
)
from lodemap_index.navigation.ranges import folds_of, selections_at
from lodemap_index.navigation.references import uses_of
from lodemap_index.navigation.shown_errors import shown_errors
from lodemap_index.navigation.type_names import typed_name, typed_receiver
from lodemap_index.navigation.undefined import UndefinedName, undefined_names, why_unchecked
from lodemap_index.navigation.unseen_callers import registered
from lodemap_index.navigation.unused_imports import UnusedImport, unused_imports
from lodemap_index.resolve.ancestry import extended_by
from lodemap_index.resolve.family import namesakes
from lodemap_index.resolve.implementations import implementations
from lodemap_index.resolve.imported_names import imported_name
from lodemap_index.resolve.uses import Use, Uses, find_uses
from lodemap_index.resolve.values import Decl
