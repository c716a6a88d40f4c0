"""Bugs to plant in the roles. `python plants.py NAME ARGUMENTS` is `taskyard ARGUMENTS` with that bug."""

import sys


def bridge_commits_after_sending():
    from sinks.acs import claims

    commit_in, batches = claims.commit_in, [{}]

    async def commit_the_last_batch(consumer, generation, ends):
        batches.append(ends)
        return await commit_in(consumer, generation, batches.pop(0))

    claims.commit_in = commit_the_last_batch


def unknown_task_is_believed_at_once():
    from streams.transport import results

    not_found = results._not_found
    results._not_found = lambda yard, task, asked_at: not_found(yard, task, task.settled_at)


def offsets_lag_behind_the_rows():
    from streams.runtime.inputs import Inputs

    by_label = Inputs.by_label

    def as_of_the_last_batch(self):
        last, self.last = getattr(self, "last", by_label(self)), by_label(self)
        return last

    Inputs.by_label = as_of_the_last_batch


def timers_are_lost_in_a_restore():
    from streams.runtime.shard import Shard

    load = Shard.load

    def load_without_timer(self, key, packed, now):
        load(self, key, packed, now)
        self.timers.set(key, 0)

    Shard.load = load_without_timer


def sink_skips_its_first_batch():
    from sinks.postgres.write.bulk import Bulk

    append, seen = Bulk.append, set()

    async def append_all_but_the_first(self, table, rows, **options):
        if rows and table.name.endswith("history") and not seen:
            return seen.add(table) or rows
        return await append(self, table, rows, **options)

    Bulk.append = append_all_but_the_first


PLANTS = {
    # The faults that bring each bug out, and the check that must then fail.
    plant.__name__: (plant, faults, check)
    for plant, faults, check in [
        (bridge_commits_after_sending, ["SIGKILL of a bridge"], "no_move_is_made_twice"),
        (unknown_task_is_believed_at_once, ["ACS takes requests late"], "no_move_is_made_twice"),
        (offsets_lag_behind_the_rows, ["SIGKILL of a worker"], "each_input_is_processed_once"),
        (timers_are_lost_in_a_restore, ["SIGKILL of a worker", "ACS takes requests late"], "all_work_finishes"),
        (sink_skips_its_first_batch, ["SIGKILL of a sink"], "histories_have_no_gaps"),
    ]
}

if __name__ == "__main__":
    from streams.cli.main import main

    PLANTS[sys.argv.pop(1)][0]()
    main()
