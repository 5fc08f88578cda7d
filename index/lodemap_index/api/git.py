"""Ask git about a repository, without letting its config run anything."""

from lodemap_index.files.git import (
    GitFailed,
    GitMissing,
    common_folder,
    head,
    is_linked_worktree,
    output,
    run,
    top_folder,
    tracked,
    uncommitted,
    without_filters,
)
