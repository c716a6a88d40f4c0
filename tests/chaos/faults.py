"""The faults. Each breaks something, holds it for a while, and mends it. Faults on different things overlap."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from random import Random

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

from schemas import topics
from tests.chaos.load import patient
from tests.support.waiting import eventually

WORKERS = ("worker", "worker-2", "worker-3")
BRIDGES = ("bridge", "bridge-2")
SINKS = ("sink", "sink-2")
EVERYDAY_ACS = {"reorder_ms": 500, "repeat_feedback": 0.02, "lose_feedback": 0.005, "cancel_later": 0.2, "late": 0.02}
"""How it behaves between the faults. A late request is up to 3 s late, which is within the settle time."""
PATIENCE = 300
LEAD = 16
"""How many faults the work may be behind."""


class Faults:
    def __init__(self, site, stack, seed, say):
        self._site, self._stack, self._random, self._say = site, stack, Random(seed), say
        self._admin = AdminClient(patient(site.settings))
        self.done = []
        self.crashes = []
        """Processes that ended when nobody had asked them to."""
        self.kinds = {
            # Each needs one of its targets to itself.
            "SIGKILL of a worker": (self._kill, WORKERS),
            "SIGKILL of a bridge": (self._kill, BRIDGES),
            "SIGKILL of a sink": (self._kill, SINKS),
            "SIGSTOP of a worker": (self._pause, WORKERS),
            "SIGSTOP of a bridge": (self._pause, BRIDGES),
            "SIGSTOP of a sink": (self._pause, SINKS),
            "scaling out and in": (self._scale, ["extra roles"]),
            "rolling restart": (self._roll, ["deployment"]),
            "restart of every broker": (self._restart_kafka, ["kafka"]),
            "Postgres restart": (partial(self._restart, stack.postgres), ["postgres"]),
            "Redis restart": (partial(self._restart, stack.redis), ["redis"]),
            "ACS down": (self._kill, ["simulate"]),
            "ACS slow": (partial(self._upset_acs, slow_ms=int(site.settings.acs_timeout * 2000)), ["simulate"]),
            "ACS loses replies": (partial(self._upset_acs, lose_replies=0.5), ["simulate"]),
            "ACS rejects our token": (partial(self._upset_acs, reject_token=True), ["simulate"]),
            "ACS takes requests late": (partial(self._upset_acs, late=0.5), ["simulate"]),
        }
        if len(stack.brokers) > 1:
            self.kinds["graceful restart of a broker"] = self._restart_broker, ["kafka"]
            self.kinds["loss of a leader"] = self._kill_leader, ["kafka"]
        self._busy, self._last_deck = {}, threading.Event()

    def inflict(self, count, gap, kinds, progress):
        """Deals the kinds like a deck of cards, one every `gap` seconds. Returns once all are mended.

        A fault that hits a stalled site proves little, so each also waits a while for `progress()`, the share of the
        work that is done, to keep up. A card whose target is busy waits at the top, and once all do so the next deck
        goes under them.
        """
        deck, running = [], []
        self._set_acs()
        with ThreadPoolExecutor(len(self.kinds) * 2) as threads:
            while len(running) < count:
                time.sleep(gap * self._random.uniform(0.5, 1.5))
                with suppress(AssertionError):
                    eventually(lambda: progress() >= 0.8 * (len(running) - LEAD) / count, 6 * gap)
                if all(self._busy.keys() >= set(self.kinds[kind][1]) for kind in deck):
                    fresh = [kind for kind in self._random.sample(kinds, len(kinds)) if kind not in deck]
                    deck += fresh[: count - len(running) - len(deck)]
                if len(running) + len(deck) == count:
                    self._last_deck.set()
                kind, target = eventually(partial(self._draw, deck), PATIENCE)
                self._say(f"fault {len(running) + 1}: {kind} ({target})")
                running.append(threads.submit(self._inflict, kind, target))
                for fault in running:
                    if fault.done():
                        fault.result()
        for fault in running:
            fault.result()
        for name in (*WORKERS, *BRIDGES, *SINKS, "simulate"):
            self._note_crash(self._site[name])

    def _draw(self, deck):
        for kind in deck:
            targets = self.kinds[kind][1]
            for target in self._random.sample(targets, len(targets)):
                if self._reserve(target):
                    deck.remove(kind)
                    return kind, target
        return None

    def _reserve(self, target):
        mine = object()
        return self._busy.setdefault(target, mine) is mine

    def _inflict(self, kind, target):
        if target in self._site.roles:
            self._note_crash(self._site[target])
        began = time.monotonic()
        self.kinds[kind][0](target)
        self._say(f"    mended: {kind} ({target})")
        self.done.append(kind)
        if target in ("kafka", "simulate"):  # A rest, or they would never be whole and little else would be tested.
            self._last_deck.wait(min(2 * (time.monotonic() - began), PATIENCE / 5))
        del self._busy[target]

    def _note_crash(self, role):
        if not role.running:
            self.crashes.append(str(role.failure(role.ending)))
            role.launch()

    def _hold(self, longest=4):
        time.sleep(self._random.uniform(0.2, 1) * longest)

    def _revive(self, role):
        """Until it serves again. Whether it can work depends on the other faults."""
        role.launch()
        eventually(lambda: not role.running or self._site.http.get(role.url + "/healthz").is_success, PATIENCE)
        self._note_crash(role)

    def _kill(self, name):
        self._site[name].kill()
        self._hold()
        self._revive(self._site[name])
        if name == "simulate":
            self._set_acs()

    def _pause(self, name):
        self._site[name].pause()
        time.sleep(self._site.settings.session_timeout * self._random.uniform(1.2, 1.8))
        self._site[name].resume()

    def _scale(self, _):
        names = ["worker-4", self._random.choice(["bridge-3", "sink-3"])]
        self._site.start(*names, wait=False)
        for name in names:
            self._revive(self._site[name])
        self._hold(8)
        for name in names:
            self._stop(self._site[name])

    def _roll(self, _):
        for name in self._random.choice([WORKERS, WORKERS, BRIDGES, SINKS]):
            eventually(partial(self._reserve, name), PATIENCE)
            self._stop(self._site[name])
            self._revive(self._site[name])
            del self._busy[name]

    def _stop(self, role):
        self._note_crash(role)
        role.stop(60)
        if role.exit_code:
            self.crashes.append(str(role.failure(f"was asked to stop, and {role.ending}")))

    def _restart(self, server, _):
        self._random.choice([server.stop, server.kill])()
        self._hold()
        eventually(partial(_started, server), PATIENCE)

    def _restart_kafka(self, _):
        for broker in self._stack.brokers:
            broker.kill()
        self._hold()
        self._heal_kafka()

    def _restart_broker(self, _):
        self._random.choice(self._stack.brokers).stop(60)
        self._heal_kafka()

    def _kill_leader(self, _):
        leader = self._random.choice(eventually(self._changelog_partitions, PATIENCE)).leader
        next(broker for broker in self._stack.brokers if broker.node == leader).kill()
        eventually(lambda: (found := self._changelog_partitions()) and all(p.leader != leader for p in found), PATIENCE)
        self._hold()
        self._heal_kafka()

    def _heal_kafka(self):
        for broker in self._stack.brokers:
            broker.launch()
        for broker in self._stack.brokers:
            broker.wait_ready(PATIENCE)
        copies = len(self._stack.brokers)
        eventually(
            lambda: (found := self._changelog_partitions()) and {len(p.isrs) for p in found} == {copies}, PATIENCE
        )

    def _changelog_partitions(self):
        """Nothing unless each has a leader."""
        name = self._site.settings.topic(topics.TRANSPORT_CHANGELOG)
        try:
            found = list(self._admin.list_topics(name, timeout=2).topics[name].partitions.values())
        except KafkaException:
            return []
        return found if all(partition.leader > 0 for partition in found) else []

    def _upset_acs(self, _, **faults):
        self._set_acs(**faults)
        self._hold(6)
        self._set_acs()

    def _set_acs(self, **faults):
        self._site.http.put(self._site.acs_url + "/simulator/faults", json=EVERYDAY_ACS | faults).raise_for_status()


def _started(server):
    """A killed Postgres holds its folder until its last process is gone."""
    server.launch()
    return server.is_ready()
