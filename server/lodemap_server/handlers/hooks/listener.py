"""Give a conversation each note once."""

import zlib
from collections.abc import Iterable, Sequence

from lodemap_base.wording import counted
from lodemap_memory.model import Note, new_id
from lodemap_memory.retrievals import LONGEST_QUERY, Retrieval
from lodemap_server.api.hook import HookRequest
from lodemap_server.api.shown_notes import ShownNote, rendered
from lodemap_server.api.style import Style
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.note_context import NoteContext
from lodemap_server.handlers.notes.retrieval_log import add_given
from lodemap_server.storage.notes.service import SHORT_TIMEOUT

_LONGEST_NOTE = 500
_MOST_NOTES = 8


class Listener:
    """The agent that an event comes from."""

    def __init__(self, call: Call, request: HookRequest) -> None:
        self.call, self.context = call, NoteContext(call, SHORT_TIMEOUT)
        self.conversation = call.memory.conversations.named(request.conversation)
        self.agent, self.is_known = request.subagent, bool(request.conversation)
        self._news: list[str] = []

    @property
    def captures(self) -> bool:
        return self.call.workspace.scanner.settings.capture

    def knows(self, note: Note, way: str = "") -> bool:
        return self.conversation.knows(self.agent, _key(note, way))

    def told(self, notes: Iterable[Note], way: str = "") -> None:
        """`way` is how, for what is worth saying again in another way."""
        keys = [_key(note, each) for note in notes for each in {"", way}]
        self._news += self.conversation.tell(self.agent, keys)

    def take_back(self) -> None:
        """For a reply that does not reach the agent after all."""
        if self._news:
            self.conversation.forget(self.agent, self._news)

    def has_seen(self, shown: ShownNote) -> bool:
        note = self.context.visible.by_id.get(shown.id)
        return note is not None and self.knows(note)

    def shown(self, given: Iterable[ShownNote]) -> None:
        """For notes within another answer. One that was cut short is still worth giving whole."""
        whole = [each.id for each in given if not each.cut]
        self.told(note for key in whole if (note := self.context.visible.by_id.get(key)))

    def once(self, text: str) -> str:
        self._news += (new := self.conversation.tell(self.agent, [str(zlib.crc32(text.encode()))]))
        return text if new else ""

    def tell(
        self, title: str, notes: Sequence[Note], budget: int, query: str, way: str = ""
    ) -> str:
        """As many as fit. Those left over are counted, and may come with a later event."""
        arranged = self.context.arranged(notes)
        given: list[ShownNote] = []
        lines = [title]
        for note in arranged[:_MOST_NOTES]:
            shown = self.context.shown(note, _LONGEST_NOTE)
            longer = lines + rendered(shown, Style())
            if len("\n".join(longer)) <= budget:
                lines, given = longer, [*given, shown]
        if not given:
            return ""
        if left := len(arranged) - len(given):
            lines.append(f"{counted(left, 'more note')}; `recall` finds them")
        known = self.context.visible.by_id
        ids = [key for shown in given for key in (shown.id, *shown.paraphrases)]
        self.told([known[key] for key in ids if key in known], way)
        retrieval = Retrieval(new_id("r"), self.context.now, "hook", query[:LONGEST_QUERY], [])
        retrieval.task = self.conversation.task
        add_given(retrieval, given)
        self.context.service.write_soon(retrieval)
        self.context.keep_track()
        return "\n".join(lines)


def _key(note: Note, way: str) -> str:
    """A note with a new text is news."""
    return f"{note.id} {zlib.crc32(note.text.encode()):08x} {way}"
