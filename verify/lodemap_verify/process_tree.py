"""Start a program so that it can be killed with all that it starts."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import IO, Any

import psutil

from lodemap_base.processes import NO_WINDOW
from lodemap_verify import batch_files

_MARK = "LODEMAP_RUN"
_CREATE_SUSPENDED = 4


class ProcessTree:
    """A process group or, on Windows, a job. Raises OSError or ValueError if it cannot start."""

    def __init__(
        self, command: Sequence[str], folder: str, env: Mapping[str, str], output: IO[bytes]
    ) -> None:
        self._mark = os.urandom(8).hex()
        env = {**env, _MARK: self._mark}
        line: str | Sequence[str] = command
        if sys.platform == "win32" and batch_files.is_batch_file(command[0]):
            line, variables = batch_files.through_cmd(command)
            env |= variables
        self.leader = subprocess.Popen(
            line,
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            creationflags=NO_WINDOW | _CREATE_SUSPENDED if sys.platform == "win32" else 0,
        )
        if sys.platform == "win32":
            self._job = _resumed_in_a_job(self.leader)

    def kill_group(self) -> None:
        if sys.platform == "win32":
            self._job.Close()
        else:
            with contextlib.suppress(OSError):
                os.killpg(self.leader.pid, signal.SIGKILL)

    def kill(self) -> None:
        """Nothing leaves a job. What has left its group and its parent still has the mark."""
        if sys.platform == "win32":
            self.kill_group()
            return
        doomed = []
        with contextlib.suppress(psutil.Error):
            top = psutil.Process(self.leader.pid)
            doomed = [top, *top.children(recursive=True)]
        self.kill_group()
        for _ in range(3):  # One may fork while the others are killed.
            for process in psutil.process_iter():
                with contextlib.suppress(psutil.Error):
                    doomed += [process] if process.environ().get(_MARK) == self._mark else []
            if not doomed:
                return
            while doomed:
                with contextlib.suppress(psutil.Error):
                    doomed.pop().kill()


def _resumed_in_a_job(suspended: "subprocess.Popen[bytes]") -> Any:
    """The job kills its processes when its handle closes, so also if this process is killed.

    It allows no breakaway, which Node and Python's launcher ask for on behalf of all children.
    """
    import pywintypes
    import win32api
    import win32job

    try:
        job = win32job.CreateJobObject(None, "")
        kind = win32job.JobObjectExtendedLimitInformation
        limits = win32job.QueryInformationJobObject(job, kind)
        limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        win32job.SetInformationJobObject(job, kind, limits)
        set_quota_and_terminate = 0x0101
        process = win32api.OpenProcess(set_quota_and_terminate, False, suspended.pid)
        win32job.AssignProcessToJobObject(job, process)
        psutil.Process(suspended.pid).resume()
    except (pywintypes.error, psutil.Error) as error:
        suspended.kill()
        raise OSError(f"it cannot be put in a job: {error}") from None
    return job
