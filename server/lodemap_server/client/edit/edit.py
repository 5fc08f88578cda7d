"""The client's half of `edit`: ask the daemon for a plan, and write it."""

from lodemap_base.errors import Refusal
from lodemap_server.api.edit import EDIT, PREPARE, WRITTEN, Edited, EditRequest, WrittenRequest
from lodemap_server.api.operation import Answer
from lodemap_server.client.connection import ClientContext, Fault
from lodemap_server.client.edit import transaction

_ATTEMPTS = 4
_VERBS = {
    "before": "insert before",
    "after": "insert after",
    "text": "change",
    "imports": "add imports to",
}


def run_in_client(context: ClientContext, request: EditRequest) -> Edited:
    if request.preview:
        return context.ask(EDIT, request)

    root = context.connection.root
    # Planning is part of the turn, so that edits sent at once each see the one before.
    with transaction.write_lock(root, context.cancel_token.cancelled) as notices:
        context.connection.tell(notices)
        for attempt in reversed(range(_ATTEMPTS)):
            plan = context.ask(PREPARE, request)
            answer = plan.answer
            answer.warnings, answer.not_searched = plan.warnings, plan.not_searched
            writes = [
                transaction.Write(c.path, c.expected, c.content, c.mode) for c in plan.contents
            ]
            if not writes:
                return answer
            try:
                answer.snapshot = transaction.commit(root, "edit", _about(answer), writes)
                break
            except transaction.Changed:
                if not attempt:
                    raise
        done = [outcome for outcome in answer.edits if not outcome.unchanged]
        spans = [
            (each.path, each.line, each.end_line)
            for each in done
            if each.line or each.place == "delete"
        ]
        news = WrittenRequest(symbols=len(done), events=[*plan.rewrites], spans=spans)
        tell_written(context, news, answer)
    return answer


def tell_written(context: ClientContext, request: WrittenRequest, answer: Answer) -> None:
    """The files are written, so no failure from here on may read as a refusal."""

    try:
        context.connection.ask(WRITTEN, request)
    except (Refusal, Fault) as error:
        answer.warnings.append(f"the files are written, but the server was not told: {error}")


def _about(answer: Edited) -> str:
    first, *more = [outcome for outcome in answer.edits if not outcome.unchanged]
    verb = _VERBS.get(first.place, first.place)
    rest = f" and {len(more)} more" if more else ""
    becomes = first.new_name or first.moved_to
    return f"{verb} {first.name or first.path}{f' to {becomes}' if becomes else ''}{rest}"
