"""Deadlines in tumbling windows, so that finding the due ones never scans the rest."""

import heapq
from collections.abc import Iterator

WINDOW_MS = 100

_Window = tuple[int, dict[str, None]]
"""Its end and its keys. Unlike a set, a dict gives them in the same order in every run."""


class Timers:
    """One deadline per key. It falls due when its window ends: never early, and at most one window late."""

    def __init__(self) -> None:
        self._windows: dict[int, _Window] = {}
        self._window_of: dict[str, _Window] = {}
        self._ends: list[int] = []  # A heap. It may name windows that have since emptied.

    def __len__(self) -> int:
        return len(self._window_of)

    def set(self, key: str, deadline: int) -> None:
        """A deadline of 0 clears the timer."""
        if old := self._window_of.get(key):
            del old[1][key]
            if not old[1]:
                del self._windows[old[0]]
        if deadline:
            end = deadline + -deadline % WINDOW_MS
            if not (window := self._windows.get(end)):
                window = self._windows[end] = end, {}
                heapq.heappush(self._ends, end)
            window[1][key] = None
            self._window_of[key] = window
        elif old:
            del self._window_of[key]

    def next_due(self) -> int | None:
        while self._ends and self._ends[0] not in self._windows:
            heapq.heappop(self._ends)
        return self._ends[0] if self._ends else None

    def pop_due(self, now: int) -> str | None:
        """Clears and gives one key whose window has ended."""
        end = self.next_due()
        if end is None or end > now:
            return None
        keys = self._windows[end][1]
        key, _ = keys.popitem()
        del self._window_of[key]
        if not keys:
            del self._windows[end]
        return key

    def pending(self) -> Iterator[tuple[str, int]]:
        """Keys and when they fall due, earliest first."""
        for end in sorted(self._windows):
            for key in self._windows[end][1]:
                yield key, end
