"""What the servers rely on in asyncio's loop, which `wine_gaps.py` has to mend under Wine."""

import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor

CALLS = 1000


def test_no_thread_fails_to_wake_the_loop():
    """The loop sleeps until a byte comes. If the last one is lost, an answer is never sent."""
    with contextlib.closing(asyncio.new_event_loop()) as loop:
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(loop.call_soon_threadsafe, [int] * CALLS))
        loop._csock.close()
        loop._ssock.setblocking(True)
        with loop._ssock.makefile("rb") as woken:
            assert len(woken.read()) == CALLS
