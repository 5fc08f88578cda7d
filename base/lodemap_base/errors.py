"""The ways in which a request ends without an answer."""


class Refusal(Exception):
    """Bad input. The message names the input, the cause and the next step."""


class Cancelled(Exception):
    """The client no longer wants the answer."""


class Outdated(Exception):
    """A file changed under a running query, which must start again on a new snapshot."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.path = path


def quoted(given: str) -> str:
    """Some input, fit to stand in a one-line message."""
    return repr(given if len(given) <= 120 else f"{given[:120]}…")
