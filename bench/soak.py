"""Eight agents and two editors at work while files change, branches switch and processes die.

    python bench/soak.py --seconds 600 --corpus sdist:django==5.2

In the first half the daemon and its workers are killed at random. In the second only workers are,
so that one daemon's memory can be followed. The seed fixes what each party does, but not how they
interleave. It exits with status 1 if anything was stale, lost, left behind or growing.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import random
import statistics
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from typing import Any

import psutil

import lsp_client
from scratch import Scratch, scratch
from soak_clients import Agent, Editor
from soak_world import Ledger, World

AGENTS, EDITORS = 8, 2
_DAEMON, _WORKER = "lodemap_server.daemon", "lodemap_index.extraction.worker"
_SAMPLES = 30
_GROWTH = 1.1
_SLACK = {"daemon MB": 8, "front ends MB": 16, "daemon's open files": 20, "daemon's threads": 20}
"""What may come on top of that growth, since requests are in flight."""
_FAILURES = "unmarked stale answers", "edits lost", "notes lost", "notes doubled", "errors"


def started(space: Scratch, module: str = "") -> list[psutil.Process]:
    """The soak's own processes, which alone have its scratch home in their environment."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            is_ours = process.environ().get("LODEMAP_HOME") == space.env["LODEMAP_HOME"]
            if is_ours and (not module or module in process.cmdline()):
                found.append(process)
    return found


@contextlib.contextmanager
def repeating(ledger: Ledger, steps: list[tuple[Callable[[], object], float]]) -> Iterator[None]:
    """Run each step over and over on a thread of its own, with a pause after it."""
    over = threading.Event()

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


def storm(space: Scratch, ledger: Ledger, seconds: float, every: float, seed: int) -> None:
    """Kill daemons. The time between two kills counts from the first answer after the last."""
    rng, end = random.Random(f"{seed} kills"), time.monotonic() + seconds
    while time.monotonic() < end:
        time.sleep(rng.uniform(0, 2 * every))
        kill(space, _DAEMON, ledger, "daemons killed")
        space.run("outline", "soak/clock.py")


def work(space: Scratch, world: World, ledger: Ledger, options: argparse.Namespace) -> Any:
    with contextlib.ExitStack() as stack:
        command = ["env", f"LODEMAP_HOME={space.env['LODEMAP_HOME']}", "lodemap"]
        lsp = [
            lsp_client.Client([*command, "lsp"], space.root, "python", 120) for _ in range(EDITORS)
        ]
        mcp = [space.mcp("--format", "json") for _ in range(AGENTS)]
        editors = [Editor(n, stack.enter_context(c), world, ledger) for n, c in enumerate(lsp)]
        agents = [
            Agent(n, stack.enter_context(c), world, ledger, options.seed) for n, c in enumerate(mcp)
        ]
        space.index()
        for editor in editors:
            editor.step()
        for agent in agents:
            agent.drafts = [editor.path for editor in editors]
        rng, every = random.Random(f"{options.seed} files"), options.kill_every

        def switch() -> None:
            world.switch()
            ledger.count("branch switches")

        steps: list[tuple[Callable[[], object], float]] = [
            *[(client.step, options.pause) for client in (*agents, *editors)],
            (world.advance, 0.2),
            (lambda: world.churn(rng), 0.1),
            (switch, every),
            (lambda: kill(space, _WORKER, ledger, "workers killed"), every),
        ]
        samples = []
        with repeating(ledger, steps):
            storm(space, ledger, options.seconds / 2, every, options.seed)
            for _ in range(_SAMPLES):
                time.sleep(options.seconds / 2 / _SAMPLES)
                samples.append(sample(space))
        kill(space, _DAEMON, ledger, "daemons killed")  # What is audited has to be on the disk.
        for agent in agents:
            agent.audit()
        return levels(samples, ledger)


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
    with scratch(options.corpus) as space:
        world = World(space.root, space.env, AGENTS, EDITORS)
        try:
            thirds = work(space, world, ledger, options)
        finally:
            left_behind(space, ledger)
    counts = dict.fromkeys((*_FAILURES, "processes left", "growing"), 0) | ledger.counts
    print(json.dumps({**counts, "by thirds of the second half": thirds}, indent=1))
    print(*ledger.failures[:20], sep="\n", end="\n" * bool(ledger.failures), file=sys.stderr)
    return bool(ledger.failures)


if __name__ == "__main__":
    sys.exit(main())
