"""Keep an agent's calls in the worktree that it works in. Only hooks are told where that is.

It runs in the hook's own process, and needs no daemon.
"""

import os
from typing import Any

from lodemap_base.filesystem import real_path
from lodemap_index.api import git, roots
from lodemap_server.client.hooks.events import Event


def reply_to_our_tool(event: Event, fixed_root: str | None) -> dict[str, Any] | None:
    """A full `root`, or an absolute path in the repository, has chosen its worktree already."""
    arguments = event.fields.get("tool_input")
    if not isinstance(arguments, dict) or not (top := _worktree(event, fixed_root)):
        return None
    if any(roots.worktree_holding(top, path) for path in roots.absolute_paths(arguments)):
        return None
    if given := arguments.get("root"):
        # The agent counts from its own folder, where the server would count from its root.
        if not isinstance(given, str) or os.path.isabs(given):
            return None
        meant = os.path.join(event.folder, given)
        if not os.path.isdir(meant) or not (top := roots.worktree_holding(top, meant)):
            return None
    if "turn_id" in event.fields:  # Codex takes new arguments only along with a permission.
        return event.reply(_advice(top)) if git.is_linked_worktree(top) else None
    changed = {"hookEventName": "PreToolUse", "updatedInput": {**arguments, "root": top}}
    return {"hookSpecificOutput": changed}


def advice(event: Event, fixed_root: str | None) -> str:
    """For the start of a conversation or a prompt, where the server may be on another worktree."""
    if not (top := _worktree(event, fixed_root)):
        return ""
    if served := _served(fixed_root):
        is_in_doubt = git.top_folder(served) != top
    else:
        is_in_doubt = "start" in event.request and git.is_linked_worktree(top)
    return _advice(top) if is_in_doubt else ""


def _worktree(event: Event, fixed_root: str | None) -> str | None:
    """None where there is no choice, or where the server would refuse it."""
    here = real_path(event.folder)
    served = _served(fixed_root) or here
    return roots.worktree_holding(served, here) if roots.has_other_worktrees(served) else None


def _served(fixed_root: str | None) -> str:
    folder = fixed_root or os.environ.get("CLAUDE_PROJECT_DIR")
    return real_path(os.path.expanduser(folder)) if folder else ""


def _advice(top: str) -> str:
    return (
        f"The current folder is in the git worktree {top}. lodemap's tools act on that worktree"
        " when `root` is that path, and may otherwise act on another."
    )
