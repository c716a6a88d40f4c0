"""The same simulated days under Taskyard and under per-cleaner queues. The output is the same on every run."""

from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count, product
from random import Random
from statistics import fmean, quantiles

from benchmarks.cleaning.dispatchers import PerCleanerQueues, Starts, Taskyard

SEEDS = range(20)
DAY = 12 * 3600
FLOORS = [f"T{terminal}/F{floor}" for terminal in (1, 2) for floor in (1, 2, 3)]
ROOMS = 6
CREW = {f"{area}#{number}": area for area in [*FLOORS, "T1", "T2"] for number in (1, 2)}
PRIORITIES = {"P0": 3, "P1": 17, "P2": 60, "P3": 20}
DEADLINES = {"P0": 180, "P1": 900, "P2": 7200}
MEAN_WORK = 480
MEAN_OVERHEAD = 90
"""Confirming and walking, roughly. It only scales the order rate."""
WALKS = (300, 150, 60, 0)
"""Seconds, by how many levels two rooms share."""
LOADS = {"light": 0.5, "busy": 0.85, "overloaded": 1.1}
SPREADS = {"even": [1, 1, 1, 1, 1, 1], "uneven": [3, 2, 1, 3, 2, 1]}

Dispatcher = type[Taskyard] | type[PerCleanerQueues]
Responses = dict[str, list[float]]


@dataclass(frozen=True)
class Order:
    created: float
    priority: str
    area: str
    confirming: float
    slowness: float
    work: float


def make_day(seed: int, load: float, spread: list[int]) -> dict[str, Order]:
    random, now = Random(seed), 0.0
    orders: dict[str, Order] = {}
    while (now := now + random.expovariate(load * len(CREW) / (MEAN_WORK + MEAN_OVERHEAD))) < DAY:
        orders[f"o{len(orders)}"] = Order(
            created=now,
            priority=random.choices(list(PRIORITIES), list(PRIORITIES.values()))[0],
            area=f"{random.choices(FLOORS, spread)[0]}/R{random.randrange(ROOMS)}",
            confirming=random.uniform(5, 20),
            slowness=random.uniform(0.7, 1.3),
            work=random.gammavariate(3, MEAN_WORK / 3),
        )
    return orders


def walk(start: str, end: str) -> int:
    parts = zip(start.split("/"), end.split("/"), strict=True)
    return WALKS[next((level for level, (one, other) in enumerate(parts) if one != other), 3)]


class Day:
    """Cleaners confirm, walk and work. One who is interrupted walks back later, and does the rest of the work."""

    def __init__(self, orders: dict[str, Order], dispatcher: Dispatcher) -> None:
        self._orders, self._dispatcher = orders, dispatcher(CREW)
        self._place = {name: f"{area}/R0" if "/" in area else f"{area}/F1/R0" for name, area in CREW.items()}
        self._left = {order_id: order.work for order_id, order in orders.items()}
        self._arrived: dict[str, float] = {}
        self._tickets = count()
        self._events = [(order.created, next(self._tickets), "create", "", name) for name, order in orders.items()]
        self._next: dict[str, tuple[float, int, str, str, str]] = {}

    def run(self) -> dict[str, float]:
        """When each order was first arrived at. The day goes on until all are done."""
        while self._events:
            now, _, action, cleaner, order_id = event = heappop(self._events)
            order = self._orders[order_id]
            if action == "create":
                self._start(now, self._dispatcher.create(now, order_id, order.priority, order.area))
            elif self._next.get(cleaner) is event:
                del self._next[cleaner]
                self._go_on(now, action, cleaner, order_id)
                self._start(now, self._dispatcher.act(now, order_id, action, cleaner))
        assert not self._left, "some orders were never done"
        return self._arrived

    def _go_on(self, now: float, action: str, cleaner: str, order_id: str) -> None:
        order = self._orders[order_id]
        if action == "confirm":
            self._plan(now + walk(self._place[cleaner], order.area) * order.slowness, "arrive", cleaner, order_id)
        elif action == "arrive":
            self._place[cleaner] = order.area
            self._arrived.setdefault(order_id, now)
            self._plan(now + self._left[order_id], "complete", cleaner, order_id)
        else:
            del self._left[order_id]

    def _start(self, now: float, starts: Starts) -> None:
        for cleaner, order_id in starts:
            if (broken_off := self._next.get(cleaner)) and broken_off[2] == "complete":
                self._left[broken_off[4]] = broken_off[0] - now
            self._plan(now + self._orders[order_id].confirming, "confirm", cleaner, order_id)

    def _plan(self, at: float, action: str, cleaner: str, order_id: str) -> None:
        self._next[cleaner] = at, next(self._tickets), action, cleaner, order_id
        heappush(self._events, self._next[cleaner])


def responses(days: list[dict[str, Order]], dispatcher: Dispatcher) -> Responses:
    found: Responses = {priority: [] for priority in PRIORITIES}
    for orders in days:
        for order_id, arrived in Day(orders, dispatcher).run().items():
            found[orders[order_id].priority].append(arrived - orders[order_id].created)
    return found


def missed(found: Responses, priority: str) -> int:
    return sum(seconds > DEADLINES.get(priority, seconds) for seconds in found[priority])


def _pair(values: list[float], digits: int) -> str:
    """Where Taskyard does worse, in bold."""
    ours, theirs = values
    text = f"{ours:,.{digits}f} / {theirs:,.{digits}f}"
    return f"**{text}**" if round(ours, digits) > round(theirs, digits) else text


def main() -> None:
    print("Each cell is Taskyard / per-cleaner queues. Response times are in minutes.\n")
    print(
        "| Days | Priority | Orders | Mean response | 95th percentile | Missed deadlines |\n|---|---|--:|--:|--:|--:|"
    )
    for (load_name, load), (spread_name, spread) in product(LOADS.items(), SPREADS.items()):
        days = [make_day(seed, load, spread) for seed in SEEDS]
        both = responses(days, Taskyard), responses(days, PerCleanerQueues)
        for priority in PRIORITIES:
            cells = [
                f"{load_name}, {spread_name}" if priority == "P0" else "",
                priority,
                f"{len(both[0][priority]):,}",
                _pair([fmean(found[priority]) / 60 for found in both], digits=1),
                _pair([quantiles(found[priority], n=20)[-1] / 60 for found in both], digits=1),
                _pair([missed(found, priority) for found in both], digits=0) if priority in DEADLINES else "",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
