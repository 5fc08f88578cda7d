"""Eight agents and two editors at work while files change, branches switch and processes die.

    python -m bench.soak.run --seconds 600 --corpus sdist:django==5.2

In the first half the daemon and its workers are killed at random. In the second only workers are,
so that one daemon's memory can be followed. The seed fixes what each party does, but not how they
interleave. It prints counts, and the median level in each third of the second half. It exits with
status 1 if anything was stale, lost, left behind or growing.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import math
import random
import statistics
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import psutil

from bench.common import lsp_client
from bench.common.scratch import Scratch, scratch
from bench.soak.clients import TURNS, Agent, Editor
from bench.soak.world import Ledger, World

AGENTS, EDITORS = 8, 2
_DAEMON, _WORKER = "lodemap_server.daemon", "lodemap_index.syntax.worker"
_SAMPLES = 30
_GROWTH = 1.1
_SLACK = {"daemon MB": 8, "front ends MB": 16, "daemon's open files": 20, "daemon's threads": 20}
"""What may come on top of that growth, since requests are in flight."""
_FAILURES = "unmarked stale answers", "edits lost", "notes lost", "notes doubled", "errors"

Step = tuple[Callable[[], object], float]


def started(space: Scratch, module: str = "") -> list[psutil.Process]:
    """The soak's own processes, which alone have its scratch home in their environment."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            is_ours = process.environ().get("LODEMAP_HOME") == space.env["LODEMAP_HOME"]
            if is_ours and (not module or module in process.cmdline()):
                found.append(process)
    return found


class Pace:
    """Counts each client's steps. A kill waits for them, or on a slow machine none would end."""

    def __init__(self, clients: Sequence[Agent | Editor]) -> None:
        self._steps = dict.fromkeys(clients, 0.0)

    def step(self, client: Agent | Editor) -> None:
        try:
            client.step()
        except Exception:
            self._steps[client] = math.inf  # Nobody waits for a client that has stopped.
            raise
        self._steps[client] += 1

    def await_steps(self, more: int, over: threading.Event | None = None) -> None:
        before, over = dict(self._steps), over or threading.Event()
        while any(self._steps[client] < steps + more for client, steps in before.items()):
            if over.wait(0.02):
                return


@contextlib.contextmanager
def repeating(ledger: Ledger, steps: list[Step], over: threading.Event) -> Iterator[None]:
    """Run each step over and over on a thread of its own, with a pause after it."""

    def repeat(step: Callable[[], object], pause: float) -> None:
        try:
            while not over.is_set():
                step()
                over.wait(pause)
        except Exception:  # noqa: BLE001  The others go on.
            ledger.fail("errors", traceback.format_exc()[-600:])

    threads = [threading.Thread(target=repeat, args=step) for step in steps]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        over.set()
        for thread in threads:
            thread.join()


def kill(space: Scratch, module: str, ledger: Ledger, what: str) -> None:
    for process in started(space, module)[:1]:
        with contextlib.suppress(psutil.Error):
            process.kill()
            ledger.count(what)


def sample(space: Scratch) -> dict[str, float]:
    (daemon,) = [each for each in started(space, _DAEMON) if each.num_threads() > 1]
    fronts = started(space, "mcp") + started(space, "lsp")
    return {
        "daemon MB": daemon.memory_info().rss / 1e6,
        "front ends MB": sum(each.memory_info().rss for each in fronts) / 1e6,
        "daemon's open files": daemon.num_fds(),
        "daemon's threads": daemon.num_threads(),
    }


def levels(samples: list[dict[str, float]], ledger: Ledger) -> dict[str, list[int]]:
    """The median of each third. The first is the daemon's warming up, and is not judged."""
    third, found = len(samples) // 3, {}
    for name, slack in _SLACK.items():
        values = [each[name] for each in samples]
        found[name] = [round(statistics.median(values[n * third :][:third])) for n in range(3)]
        if found[name][2] > found[name][1] * _GROWTH + slack:
            ledger.fail("growing", (name, found[name]))
    return found


def connected(
    stack: contextlib.ExitStack, space: Scratch, world: World, ledger: Ledger, seed: int
) -> tuple[list[Agent], list[Editor]]:
    command = ["env", f"LODEMAP_HOME={space.env['LODEMAP_HOME']}", "lodemap", "lsp"]
    lsp = [lsp_client.Client(command, space.root, "python", 120) for _ in range(EDITORS)]
    mcp = [space.mcp("--format", "json") for _ in range(AGENTS)]
    editors = [Editor(n, stack.enter_context(each), world, ledger) for n, each in enumerate(lsp)]
    agents = [
        Agent(n, stack.enter_context(each), world, ledger, seed) for n, each in enumerate(mcp)
    ]
    space.index()
    for editor in editors:
        editor.step()
    for agent in agents:
        agent.drafts = [editor.path for editor in editors]
    return agents, editors


def work(
    space: Scratch,
    world: World,
    ledger: Ledger,
    clients: Sequence[Agent | Editor],
    options: argparse.Namespace,
) -> list[dict[str, float]]:
    """Returns the samples of the second half."""
    files, kills = (random.Random(f"{options.seed} {what}") for what in ("files", "kills"))
    pace, over, every = Pace(clients), threading.Event(), options.kill_every

    def switch() -> None:
        world.switch()
        ledger.count("branch switches")

    def kill_a_worker() -> None:
        kill(space, _WORKER, ledger, "workers killed")
        pace.await_steps(1, over)

    steps: list[Step] = [(partial(pace.step, client), options.pause) for client in clients]
    steps += [(world.advance, 0.2), (partial(world.churn, files), 0.1)]
    steps += [(switch, every), (kill_a_worker, every)]
    samples, half_time = [], time.monotonic() + options.seconds / 2
    with repeating(ledger, steps, over):
        while time.monotonic() < half_time:
            time.sleep(kills.uniform(0, 2 * every))
            kill(space, _DAEMON, ledger, "daemons killed")
            pace.await_steps(1)
        pace.await_steps(TURNS)
        for _ in range(_SAMPLES):
            time.sleep(options.seconds / 2 / _SAMPLES)
            samples.append(sample(space))
    return samples


def left_behind(space: Scratch, ledger: Ledger) -> None:
    space.run("daemon", "stop")
    deadline = time.monotonic() + 15
    while (left := started(space)) and time.monotonic() < deadline:
        time.sleep(0.05)
    for process in left:
        with contextlib.suppress(psutil.Error):
            ledger.fail("processes left", process.cmdline())
            process.kill()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--corpus", help="real code to work beside, as in bench/corpus.py")
    parser.add_argument("--kill-every", type=float, default=5, help="seconds, on average")
    parser.add_argument("--pause", type=float, default=0.1, help="after each client's step")
    options, ledger = parser.parse_args(), Ledger()
    with scratch(options.corpus) as space, contextlib.ExitStack() as stack:
        world = World(space.root, space.env, AGENTS, EDITORS)
        stack.callback(left_behind, space, ledger)
        agents, editors = connected(stack, space, world, ledger, options.seed)
        thirds = levels(work(space, world, ledger, [*agents, *editors], options), ledger)
        kill(space, _DAEMON, ledger, "daemons killed")  # What is audited has to be on the disk.
        for agent in agents:
            agent.audit()
    counts = dict.fromkeys((*_FAILURES, "processes left", "growing"), 0) | ledger.counts
    rows = [f" {json.dumps(name)}: {value}" for name, value in (counts | thirds).items()]
    print("{", ",\n".join(rows), "}", sep="\n")
    print(*ledger.failures[:20], sep="\n", end="\n" if ledger.failures else "", file=sys.stderr)
    return bool(ledger.failures)


if __name__ == "__main__":
    sys.exit(main())
