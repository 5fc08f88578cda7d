"""Plan edits and renames, and find what they break. Nothing here writes."""

from lodemap_index.refactor.breakage import Breakage, breakage_of
from lodemap_index.refactor.diffs import unified_diff
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.planning import EditPlan, RequestedEdit, Step, plan_of, steps_of
from lodemap_index.refactor.rename import Renaming, renameable
from lodemap_index.refactor.write_back import spliced
