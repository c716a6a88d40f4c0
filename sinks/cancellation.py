"""Keeps loops that outlive errors from outliving their cancellation too."""

import asyncio


def stop_if_cancelled() -> None:
    """A cancellation is lost when an error takes its place, in a client's clean-up or in a TaskGroup before 3.13."""
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError
