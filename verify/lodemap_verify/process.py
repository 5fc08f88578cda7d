"""Run a project's programs: with no shell and no input, and to the end of their last child."""

import codecs
import contextlib
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO

from lodemap_base.processes import find_program
from lodemap_verify.process_tree import ProcessTree
from lodemap_verify.records import Status

_GLANCE = 0.1
_MOST_OUTPUT = 64 << 20
_MOST_AT_A_GLANCE = 1 << 20
_TAIL_LINES, _TAIL_CHARACTERS = 8, 500
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]")


class CannotStart(Exception):
    """The message names the program, the cause and the next step."""


class Stopped(Exception):
    """Raised by whoever watches a run, to end it."""

    def __init__(self, status: Status, note: str = "") -> None:
        self.status, self.note = status, note


@dataclass(frozen=True)
class ProcessResult:
    command: Sequence[str]
    code: int
    output: str
    """Both streams, in the order written."""

    @property
    def tail(self) -> str:
        lines = [line.rstrip() for line in self.output[-20_000:].split("\n") if line.strip()]
        return "\n".join(lines[-_TAIL_LINES:])[-_TAIL_CHARACTERS:]

    @property
    def shown(self) -> str:
        return shlex.join([os.path.basename(self.command[0]), *self.command[1:]])


def plain(text: str) -> str:
    """Text without colours, fit to be stored."""
    return _ESCAPE.sub("", text).replace("\r\n", "\n").encode(errors="replace").decode()


def execute(
    command: Sequence[str],
    folder: str,
    env: Mapping[str, str],
    watch: Callable[[], None],
    follow: Callable[[str], None] | None = None,
) -> ProcessResult:
    """`watch` is called several times a second; if it raises, the whole tree is killed.

    `follow` is called as often, and at the end, with what has been printed since.
    """
    watch()
    local = os.path.dirname(command[0]) and os.path.join(folder, command[0])
    program = find_program(local or command[0], path=env.get("PATH"))
    if program is None:
        raise CannotStart(f"{command[0]} is not installed or not on PATH; see `lodemap doctor`")
    decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def pass_on() -> bool:
        if follow is None:
            return False
        follow(decoder.decode(data := printed.read(_MOST_AT_A_GLANCE)))
        return bool(data)

    with _output_file() as (output, printed):
        try:
            variables = {**os.environ, "NO_COLOR": "1", "PWD": folder, **env}
            tree = ProcessTree([program, *command[1:]], folder, variables, output)
        except (OSError, ValueError) as error:
            raise CannotStart(f"{command[0]} cannot start: {error}") from None
        try:
            while not _has_ended(tree.leader):
                watch()
                pass_on()
        except BaseException:
            tree.kill()
            raise
        finally:
            tree.kill_group()
            tree.leader.wait()
        while pass_on() and printed.tell() < _MOST_OUTPUT:
            watch()
        return ProcessResult(command, tree.leader.returncode, _end_of(printed))


@contextlib.contextmanager
def _output_file() -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """A file, since a pipe stays open for as long as any grandchild lives.

    It is opened twice, as reading through the child's handle would move the place where it writes.
    """
    with tempfile.TemporaryDirectory(prefix="lodemap-", ignore_cleanup_errors=True) as folder:
        path = os.path.join(folder, "output")
        with open(path, "wb") as writer, open(path, "rb") as reader:
            yield writer, reader


def _has_ended(child: "subprocess.Popen[bytes]") -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(_GLANCE)
    return child.returncode is not None


def _end_of(output: IO[bytes]) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - _MOST_OUTPUT))
    return plain(output.read().decode(errors="replace"))
