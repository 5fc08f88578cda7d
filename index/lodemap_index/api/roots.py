"""Choose the folder that a workspace covers, and its worktree. It is light to load."""

from lodemap_index.files.projects import is_project, project_holding, started_in
from lodemap_index.files.roots import around, checked, current_folder, is_inside
from lodemap_index.files.worktrees import (
    absolute_paths,
    has_other_worktrees,
    named_worktree,
    selected_worktree,
    worktree_holding,
)
