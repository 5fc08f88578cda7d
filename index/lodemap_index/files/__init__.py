"""Which files belong to a workspace, and why the others do not."""
