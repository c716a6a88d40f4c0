"""Waiting for a condition. `check` is called until it gives something true, which is returned.

A failed assertion or HTTP connection counts as "not yet", and is shown if time runs out.
"""

import asyncio
import inspect
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

NOT_YET = (AssertionError, httpx.TransportError)


def _pauses(timeout):
    deadline, pause = time.monotonic() + timeout, 0.02
    while time.monotonic() < deadline:
        yield pause
        pause = min(pause * 1.5, 0.25)


def eventually(check, timeout=60):
    for pause in _pauses(timeout):
        try:
            if last := check():
                assert not inspect.isawaitable(last), "use eventually_async"
                return last
        except NOT_YET as error:
            last = error
        time.sleep(pause)
    raise AssertionError(f"not within {timeout} s; the last try gave {last!r}")


async def eventually_async(check, timeout=60):
    """Lets the event loop run in between. `check` may be plain or async."""
    for pause in _pauses(timeout):
        try:
            last = check()
            if last := await last if inspect.isawaitable(last) else last:
                return last
        except NOT_YET as error:
            last = error
        await asyncio.sleep(pause)
    raise AssertionError(f"not within {timeout} s; the last try gave {last!r}")


def run(coroutine):
    """Runs a coroutine to its end, whether or not this thread has a running loop."""
    with ThreadPoolExecutor() as thread:
        return thread.submit(asyncio.run, coroutine).result()
