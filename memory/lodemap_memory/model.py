"""A note, as it is stored. Fields may be added, with defaults; none may change its meaning."""

import secrets
from typing import Annotated, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

WrittenKind = Literal[
    "fact", "decision", "rule", "preference", "gotcha", "todo", "reference", "working", "digest"
]
Kind = Literal[WrittenKind, "episode", "procedure"]
WrittenScope = Literal["project", "branch", "global"]
Scope = Literal[WrittenScope, "team"]
Status = Literal["active", "stale", "superseded", "archived", "expired", "merged"]
Outcome = Literal["success", "partial", "failure"]
Effect = Literal["helped", "none", "harmed"]
Count = Annotated[int, Meta(ge=0, le=10**9)]
Moment = Annotated[float, Meta(ge=-6e10, le=2e11)]
"""Seconds since 1970. Notes also come from files, whose numbers may be anything."""

DAY = 86_400.0
WORKING_SECONDS = DAY
_ID_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"


_MOST_FOLLOWED = 4


class Likeness(Struct, omit_defaults=True):
    """What a symbol looked like when it was last seen, to know it by once it has changed."""

    family: str
    """Its kind, roughly."""
    sketch: str
    rivals: dict[str, Count] = {}
    """How alike other symbols were at that time, by a digest of each one's path and name."""
    guessed: bool = False
    """Whether it was itself found by likeness, and so may not be the anchor's symbol."""


class Anchor(Struct, kw_only=True, omit_defaults=True):
    """The code that a note is about, as it was. Paths start at the repository's top."""

    form: Literal["symbol", "lines", "file", "folder"]
    path: str
    name: str = ""
    line: Count = 0
    found: bool = False
    """Whether it was found in the note's text, rather than given."""
    exact: str = ""
    """A digest of the text, which outlasts any change to how imprints are made.

    For lines it is their file's, and for a digest that of all the covered files.
    """
    imprint: str = ""
    """Digests that layout and the symbol's own name do not change, with spaces between them.

    Code that shares any one of them is the same.
    """
    lookalikes: list[tuple[str, str]] = []
    """The paths and names of other code with that imprint, which this has not moved to."""
    clues: list[str] = []
    """Rare words of the body, to find it by under another name in another file."""
    size: Count = 0
    """For lines, their bytes but for white space."""
    copies: Count = 0
    """For lines, how often the file had the same ones elsewhere."""
    files: dict[str, str] = {}
    """For a digest, each covered file's content."""
    followed: list[tuple[str, str]] = []
    """The paths and names that it has since been seen at."""
    on_disk: str | None = None
    """For code that was not saved, the digest of what the disk had instead; empty for nothing."""
    likeness: Likeness | None = None

    def seen_at(self, path: str, name: str, likeness: Likeness | None = None) -> "Anchor":
        followed = self.followed
        if (path, name) != (self.path, self.name):
            earlier = [place for place in followed if place != (path, name)]
            followed = [*earlier, (path, name)][-_MOST_FOLLOWED:]
        return replace(self, followed=followed, likeness=likeness or self.likeness)

    @property
    def places(self) -> list[tuple[str, str]]:
        """Its own path and name, and then those that it was followed to, the latest first."""
        return [(self.path, self.name), *reversed(self.followed)]

    @property
    def target(self) -> str:
        if self.form == "lines":
            return f"{self.path}:{self.line}"
        if self.form == "folder":
            return f"{self.path or '.'}/"
        return f"{self.path}#{self.name}" if self.name else self.path


class Provenance(Struct, kw_only=True, omit_defaults=True):
    client: str = ""
    commit: str = ""
    looking_at: list[str] = []
    task: str = ""
    captured: bool = False
    """Whether a hook saved it, and nobody asked lodemap to."""


class Lesson(Struct):
    """That a note did or did not serve a query."""

    query: str
    served: bool


class Learning(Struct, kw_only=True, omit_defaults=True):
    uses: Count = 0
    repeats: Count = 0
    last_used: Moment = 0
    lessons: list[Lesson] = []
    effects: dict[Effect, Count] = {}
    related: dict[str, str] = {}
    """Other notes, and why."""


class Note(Struct, kw_only=True, omit_defaults=True):
    id: str
    text: str
    created: Moment
    kind: Kind = "fact"
    title: str = ""
    tags: list[str] = []
    confidence: float = 1.0
    pinned: bool = False
    scope: Scope = "project"
    project: str = ""
    """Empty for a global note."""
    branch: str = ""
    branch_named: Moment = 0
    """When the branch was known by that name, if it has been renamed since the note was made."""
    former_branches: list[str] = []
    """Its branch's earlier names, the latest first. Another clone may still use one."""
    source: str = ""
    """A team note's file."""
    updated: Moment = 0
    occurred: Moment | None = None
    anchors: list[Anchor] = []
    provenance: Provenance = field(default_factory=Provenance)
    status: Status = "active"
    reason: str = ""
    before_forgetting: tuple[Status, str] = ("active", "")
    """The status and the reason that `restore` gives back."""
    replacement: str = ""
    outcomes: dict[Outcome, Count] = {}
    steps: list[str] = []
    caveats: list[str] = []
    evidence: list[str] = []
    learning: Learning = field(default_factory=Learning)

    @property
    def prose(self) -> str:
        """What is embedded."""
        return " ".join(filter(None, [self.title, self.text, *self.steps[:8]]))

    def status_at(self, now: float) -> Status:
        """A working note expires on time, whether or not that has been written down yet."""
        is_brief = self.kind == "working" and not self.pinned and self.status == "active"
        touched = max(self.created, self.updated, self.learning.last_used)
        return "expired" if is_brief and now > touched + WORKING_SECONDS else self.status

    def applies_on(self, branch: str) -> bool:
        return self.scope != "branch" or self.branch == branch


def new_id(letter: str) -> str:
    return letter + "".join(secrets.choice(_ID_LETTERS) for _ in range(6))
