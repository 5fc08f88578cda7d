"""How any command's output and errors reach the terminal."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator

from lodemap_base.errors import Refusal
from lodemap_base.processes import module_command
from lodemap_server.client.connection import Fault


def use_utf8() -> None:
    """Arguments, paths and output are UTF-8 in any locale."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [*module_command("lodemap"), *sys.argv[1:]])
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (
        sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    )


@contextlib.contextmanager
def showing_errors() -> Iterator[None]:
    """Ctrl-C and a closed pipe end a command that went past click as they end any other."""
    try:
        yield
    except (Refusal, Fault) as error:
        sys.exit(f"lodemap: {error}")
    except (EOFError, KeyboardInterrupt):
        sys.exit("\nAborted!")
    except BrokenPipeError:
        for descriptor in 1, 2:  # Python flushes both as it leaves.
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        sys.exit(1)
