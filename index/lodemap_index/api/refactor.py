"""Plan edits, renames and moves, and find what they break. Nothing here writes."""

from lodemap_index.refactor.breakage import Breakage, breakage_of
from lodemap_index.refactor.diffs import unified_diff
from lodemap_index.refactor.file_targets import LARGEST_FILE, with_unindexed
from lodemap_index.refactor.loose_ends import LooseEnd, undefined_after, unused_after
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.plan import EditPlan
from lodemap_index.refactor.planning import plan_of
from lodemap_index.refactor.rename import Renaming, renameable
from lodemap_index.refactor.revision import RevisedFile
from lodemap_index.refactor.splices import Splice
from lodemap_index.refactor.steps import Action, RequestedEdit, Step, steps_of
from lodemap_index.refactor.unknown_modules import unknown_module_warnings
from lodemap_index.refactor.write_back import check_declared_encoding, spliced
