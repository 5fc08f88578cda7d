"""A root's live index, its snapshots, and one request's query of a snapshot."""

from lodemap_index.db.query import Query
from lodemap_index.db.snapshot import Snapshot
from lodemap_index.db.workspace import Workspace
from lodemap_index.resolve.evaluator import RECURSION_LIMIT
