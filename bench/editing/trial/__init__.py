"""What the trials of renames and of moves share: a project's copy, its checks, and the judge."""
