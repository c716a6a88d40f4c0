"""Days at a site, under faults, and the checks at the end of each. `make simulation` runs a million inputs.

Each day has its own seed, which replays it: `make simulation SEED=17 INPUTS=1`.
"""

import sys
from collections import Counter

from schemas.transport.messages import CreateTask, TaskCommand
from tests.cleaning.driver import drive
from tests.support.environment import isolate
from tests.transport.desk import CREATION
from tests.transport.witness import NO_OUTCOME
from tests.transport.world import World

MINUTE = 60_000
RETENTION = 30 * MINUTE
CLEANING_STEPS = 300
ACTIONS = ["issue", "cancel", "cancel", "cancel", "force-cancel", "finish", "retry", "retry", "update", "delete"]
SCRIPTS = ["", "", "", "", "", "hang", "hang-picked", "fail", "cancel", "refuse-once", "lose-reply"]
CHANGES = [{"priority": 9}, {"pointCode2": "C"}, {"pointCode2": ""}, {"isAutoIssue": 1}, {"agvSystemType": "forks"}]
REPAIRS = {"points": "cancel", "manual-issue": "issue", "callback-operator": "retry"}


class Day:
    """On an unattended day no operator acts and no task is odd, so every task must reach 070 by itself."""

    def __init__(self, seed):
        self.attended = seed % 3 != 0
        patience = {} if self.attended else {"issue_rounds": 1000, "callback_attempts": 1000}
        self.world = World(seed, issue_limit=[1, 4, 64, 16][seed % 4], retention=RETENTION / 1000, **patience)
        self.world.on_reply = self._see_reply
        self.random = self.world.random
        self.sent, self.tasks, self.by_request, self.by_business = [], [], {}, {}
        self.forced = set()

    def live(self, minutes=30):
        world = self.world
        for minute in range(minutes):
            if minute % 2 == 0:
                world.change_weather(refusals=self.attended)
            for _ in range(self.random.choice([2, 10, 30])):
                world.after(self.random.random() * MINUTE, self._create)
                if self.attended:
                    world.after(self.random.random() * MINUTE, self._meddle)
            world.run(MINUTE)
        world.heal()
        self._let_work_end()
        self._check()
        return self

    def _create(self):
        random = self.random
        if self.sent and random.random() < 0.15:
            return self.world.post(random.choice(self.sent[-10:]))
        fields = {
            "requestId": f"r{len(self.sent)}",
            "bizId": random.choice(["", str(random.randrange(200))]),
            "priority": random.randrange(3),
            "agvSystemType": random.choice(["", "", "FORKS"]),
            "notBefore": self.world.now + MINUTE if random.random() < 0.05 else 0,
        }
        if self.attended:
            fields["requestParam"] = {"simulate": random.choice(SCRIPTS)}
            fields |= random.choice([{}] * 8 + [{"pointCode2": ""}, {"isAutoIssue": "0"}])
        self.sent.append(CreateTask.parse(CREATION | fields))
        return self.world.post(self.sent[-1])

    def _meddle(self):
        if self.tasks:
            task_id = self.random.choice(self.tasks[-self.random.choice([3, 20, 100]) :])
            self._act(task_id, self.random.choice(ACTIONS))

    def _act(self, task_id, action):
        changes = self.random.choice(CHANGES) if action == "update" else ""
        request_id = self.random.choice(["", f"c{self.random.getrandbits(40)}"])
        self.world.post(TaskCommand(task_id=task_id, action=action, request_id=request_id, changes=changes))

    def _see_reply(self, reply):
        if reply.code:
            return
        if reply.action in ("finish", "force-cancel"):
            self.forced.add(reply.task_id)
        if reply.action != "create":
            return
        assert self.by_request.setdefault(reply.request_id, reply.task_id) == reply.task_id, f"a second task: {reply}"
        if not reply.msg:
            self.tasks.append(reply.task_id)
            if reply.biz_id:
                holder = self.by_business.get(reply.biz_id)
                assert self.world.witness.status.get(holder) not in NO_OUTCOME, f"{holder} holds the key of {reply}"
                self.by_business[reply.biz_id] = reply.task_id

    def _let_work_end(self):
        """An operator steps in only where the task says that it needs one, or where the ACS's script never ends."""
        world = self.world
        for _ in range(100):
            world.run(11 * MINUTE)
            views = [view for view in map(world.show, self.tasks) if view and view["waitingFor"]]
            if not views:
                return world.run(2 * RETENTION)
            for view in views if self.attended else ():
                task_id, code = view["taskId"], view["waitingFor"]["code"]
                if code in REPAIRS:
                    self._act(task_id, REPAIRS[code])
                elif code == "operator":
                    self._act(task_id, self.random.choice([a for a in view["actions"] if a in ("retry", "cancel")]))
                elif code == "feedback" and b"hang" in bytes(view["requestParam"]):
                    self._act(task_id, "cancel")
        raise AssertionError(f"{len(views)} tasks never ended, such as {views[0]}")

    def _check(self):
        world, witness = self.world, self.world.witness
        assert set(witness.status) == set(self.tasks) == set(witness.events)
        for task_id, status in witness.status.items():
            name = str(task_id)
            assert sum(acs.moves[name] for acs in world.acs.values()) <= 1, f"task {name} was moved twice"
            at_acs = next(filter(None, (acs.status(name) for acs in world.acs.values())), None)
            assert status in (("070", "080") if self.attended else ("070",)), f"task {name} is in {status}"
            assert at_acs in (None, "FINISHED", "CANCELLED", "FAILED"), f"the ACS still runs task {name}"
            if task_id not in self.forced:
                assert (status == "070") == (at_acs == "FINISHED"), f"task {name}: {status}, at the ACS {at_acs}"
            elif status == "080" and at_acs == "FINISHED":
                assert "outcome-conflict" in witness.causes[name], f"nobody was told that task {name} did move"
        assert not witness.open_incidents
        assert not any("timer-failed" in causes for causes in witness.causes.values())
        for shard, stored in zip(world.shards, world.stored, strict=True):
            assert shard.rows == stored and stored.keys() <= {"ids", "acs:default", "acs:forks"}
            assert not len(shard.timers)


def simulate(seed, inputs):
    """Lives one day after another until transport has taken that many inputs, and says what came up."""
    totals, moves = Counter(), Counter()
    while totals["transport inputs"] < inputs:
        try:
            day = Day(seed).live()
            drive(seed, CLEANING_STEPS)
        except Exception as error:
            error.add_note(f"Replay it with: make simulation SEED={seed} INPUTS=1")
            raise
        witness = day.world.witness
        totals.update({"days": 1, "transport inputs": day.world.inputs, "tasks": len(day.tasks)})
        totals.update({"cleaning steps": CLEANING_STEPS})
        totals.update(f"incident {cause}" for causes in witness.causes.values() for cause in sorted(causes))
        moves.update(witness.moves)
        seed += 1
    return totals, moves


if __name__ == "__main__":
    isolate()
    totals, moves = simulate(int(sys.argv[1]), int(sys.argv[2]))
    for name, number in totals.items():
        print(f"{number:>9,}  {name}")
    print(f"{len(moves):>9}  kinds of move between states\nNo violation.")
