"""`Client`, through which every front end calls an operation."""

import os
import time
from typing import TYPE_CHECKING

from lodemap_server.api.operation import A, Operation, Q, Tool
from lodemap_server.api.style import Style
from lodemap_server.client.connection import Buffers, CancelToken, ClientContext, Connection, Report
from lodemap_server.storage.snapshot_paths import marker_of
from lodemap_server.transport import wire

if TYPE_CHECKING:
    from lodemap_verify.events import Listener


class Client(Connection):
    def call(
        self,
        operation: Operation[Q, A],
        request: Q,
        cancel_token: CancelToken | None = None,
        report: Report | None = None,
        listener: "Listener | None" = None,
    ) -> A:
        if operation.runs_in_client:
            context = ClientContext(self, cancel_token or CancelToken(), report, listener)
            answer = self._run_here(operation, request, context)
        else:
            answer = self.ask(operation, request, cancel_token, report)
        if self._notices:
            notices, self._notices = self._notices, []
            answer.warnings += notices
        return answer

    async def call_async(
        self,
        operation: Operation[Q, A],
        request: Q,
        report: Report | None = None,
        buffers: Buffers | None = None,
    ) -> A:
        """As `call`; cancelling the task cancels the work. `report` runs on another thread."""
        import asyncio

        cancel_token = CancelToken(buffers)
        try:
            return await asyncio.to_thread(self.call, operation, request, cancel_token, report)
        finally:
            cancel_token.cancel()

    def _connect(self) -> wire.Channel[wire.ToClient]:
        self.tell(recover_if_needed(self.root))
        return super()._connect()

    def _run_here(self, operation: Operation[Q, A], request: Q, context: ClientContext) -> A:
        from lodemap_server.client.halves import HALVES  # Most commands need none of them.

        started = time.monotonic()
        answer: A = HALVES[operation](context, request)
        if isinstance(operation, Tool):
            operation.name_worktree(answer, self.root)
            if self._link is not None and not self._is_editor:
                chars, seconds = len(operation.text(answer, Style())), time.monotonic() - started
                self._link.channel.send(wire.Spent(operation.name, chars, seconds))
        return answer


def recover_if_needed(root: str) -> list[str]:
    """Returns what the user has to be told."""
    if not os.path.exists(marker_of(root)):
        return []
    from lodemap_server.client.edit.transaction import recover_unless_busy

    return recover_unless_busy(root)
