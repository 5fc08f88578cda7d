"""`check --exit-code`: the result as an exit status, for scripts."""

import click
import msgspec

from lodemap_server.api.check import Checked, CheckRequest

_FAILED, _NO_VERDICT, _UNFINISHED, _NO_TESTS = 1, 3, 4, 5  # Click has 2, for a wrong usage.
_FOR_EVER = 2**31


def option() -> click.Option:
    return click.Option(
        ["--exit-code"],
        is_flag=True,
        help=f"Wait for the result, and exit with {_FAILED} if it failed, {_NO_VERDICT} if it could"
        f" not run, {_UNFINISHED} if --wait ran out, or {_NO_TESTS} if there are no tests.",
    )


def waiting(request: CheckRequest) -> CheckRequest:
    """A script has no terminal, and would be given the run's id after a while."""
    return msgspec.structs.replace(request, wait=_FOR_EVER) if request.wait is None else request


def status_of(request: CheckRequest, answer: Checked) -> int:
    match answer.status:
        case "passed":
            return 0
        case "failed" | "build failed":
            return _FAILED
        case "running" | "building":
            return _UNFINISHED
        case "no tests":
            reaches_none = (request.affected or request.base) and not answer.run
            return 0 if reaches_none or answer.skipped else _NO_TESTS
    return _NO_VERDICT
