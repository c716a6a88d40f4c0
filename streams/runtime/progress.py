"""How far a partition's reading is behind, and so up to when its timers may fire."""

from streams.runtime.inputs import Inputs, Offsets

PROBE_EVERY_MS = 2000


class Progress:
    """An answer that waits in Kafka is not a timeout: a deadline fires only once the inputs are read to where they
    ended after it fell due. That is a fixed place, so deadlines also fire while the inputs keep coming."""

    def __init__(self, inputs: Inputs, now: int) -> None:
        self._inputs = inputs
        self.read_until = 0
        """Every input that Kafka had by this time has been read."""
        self.lag = 0
        self.stalled_ms = 0
        self._goal: tuple[int, Offsets] | None = None
        self._probed_at = 0
        self._moved_at, self._moved_to = now, inputs.positions

    async def update(self, now: int, next_due: int | None) -> bool:
        """Says whether the lag was measured anew. Raises if Kafka does not answer."""
        timer_waits = not self._goal and next_due is not None and self.read_until < next_due <= now
        if probing := timer_waits or abs(now - self._probed_at) >= PROBE_EVERY_MS:
            await self._probe(now)
        if self._goal and not self._inputs.short_of(self._goal[1]):
            self.read_until, self._goal = self._goal[0], None
        return probing

    async def _probe(self, now: int) -> None:
        ends = await self._inputs.ends()
        self._goal = self._goal or (now, ends)
        self._probed_at = now
        self.lag = self._inputs.short_of(ends)
        if not self.lag or self._inputs.positions != self._moved_to:
            self._moved_at, self._moved_to = now, self._inputs.positions
        self.stalled_ms = now - self._moved_at

    def patience_ms(self, now: int, next_due: int | None) -> int:
        """How long the next poll may wait for records."""
        if next_due is None:
            return PROBE_EVERY_MS
        if next_due <= self.read_until:
            return 0
        if next_due <= now and self._goal:
            return 20  # A poll does not return for transaction markers, and they may be all that is left.
        return min(max(next_due - now, 0), PROBE_EVERY_MS)
