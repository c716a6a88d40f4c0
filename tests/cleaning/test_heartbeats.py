import pytest

from schemas.cleaning.messages import Heartbeat
from schemas.record import InvalidFields
from tests.cleaning.desk import SITE, Desk

YEAR = 365 * 86_400_000


def ann_with_work(desk):
    """She has arrived at one order, paused one and has one queued. Bo is busy."""
    desk.beat("ann", "T1/F3")
    for order_id in ("paused", "current", "queued"):
        desk.create(order_id)
    desk.do("paused", "pause")
    desk.do("current", "arrive")
    desk.create("bos", "P1", "T1/F1")
    desk.beat("bo", "T1")
    desk.do("bos", "arrive")


def assignees(desk):
    return [desk.order(order_id)["assigneeId"] for order_id in ("paused", "current", "queued")]


def test_a_heartbeat_that_changes_nothing_writes_nothing(desk):
    desk.beat("ann", "T1/F3", "T2")
    for areas in [("T1/F3", "T2"), ("T2/", " T1 / F3"), ("T2", "T2", "T1/F3")]:
        desk.now += 10_000
        desk.beat("ann", *areas, reported_at=desk.now)
        assert not desk.changes
    desk.shard.fire(desk.now + 60_000, desk.now + 60_000, 10)
    assert not desk.shard.take()


def test_a_drifting_battery_counts_at_once_and_is_stored_later(desk):
    desk.beat("ann", battery=80)
    desk.beat("bo", battery=79)
    desk.beat("ann", battery=78)
    assert not desk.changes
    desk.create("x")
    assert desk.where("x") == ("DISPATCHED", "bo")

    desk.wait(90)
    desk.restore()
    assert desk.cleaner("ann")["batteryLevel"] == 78
    desk.beat("ann", battery=73)
    assert desk.changes


def test_silence_makes_a_cleaner_offline_and_after_the_grace_their_orders_go(desk):
    ann_with_work(desk)
    desk.silence("ann")
    desk.wait(89)
    assert desk.cleaner("ann")["status"] == "BUSY"
    desk.wait(1)
    assert (desk.cleaner("ann")["status"], desk.order("current")["waitingFor"]["code"]) == ("OFFLINE", "signal")

    desk.wait(119)
    desk.restore()
    assert assignees(desk) == ["ann"] * 3
    desk.wait(1)

    assert assignees(desk) == ["bo"] * 3


def test_a_heartbeat_within_the_grace_keeps_the_orders(desk):
    ann_with_work(desk)
    desk.silence("ann")
    desk.wait(200)
    desk.beat("ann", "T1/F3")
    desk.wait(600)

    assert assignees(desk) == ["ann"] * 3


def test_silence_counts_anew_after_a_restore(desk):
    ann_with_work(desk)
    desk.silence("ann")
    desk.now += 3_600_000
    desk.restore()
    desk.wait(89)

    assert desk.cleaner("ann")["status"] == "BUSY"


def test_a_timer_that_fires_late_does_not_take_a_backlog_for_silence(desk):
    desk.beat("ann")
    read_until = desk.now + 90_000
    desk.now += 30_000
    desk.beat("ann")
    desk.now += 600_000

    desk.shard.fire(read_until, desk.now, 10)

    assert desk.cleaner("ann")["status"] == "IDLE"


def test_going_off_duty_gives_up_all_but_arrived_work(desk):
    ann_with_work(desk)

    desk.beat("ann", "T1/F3", on_duty=False)

    assert assignees(desk) == ["bo", "ann", "bo"]
    desk.do("current", "complete")
    assert (desk.cleaner("ann")["status"], desk.cleaner("ann")["load"]) == ("OFFLINE", 0)


def test_a_change_of_areas_moves_the_queue_and_brings_new_work(desk):
    ann_with_work(desk)
    desk.create("urgent", "P0", "T2")

    desk.beat("ann", "T2")

    assert (assignees(desk), desk.where("urgent")) == (["ann", "ann", "bo"], ("DISPATCHED", "ann"))


def test_an_older_heartbeat_proves_life_and_overwrites_nothing(desk):
    sent = desk.now
    desk.beat("ann", "T1", reported_at=sent)
    desk.silence("ann")
    desk.wait(600)

    desk.beat("ann", "T2", battery=5, on_duty=False, reported_at=sent - 1)

    ann = desk.cleaner("ann")
    assert (ann["status"], ann["areaIds"], ann["batteryLevel"]) == ("IDLE", ["T1"], 80)


def test_a_heartbeat_from_next_year_pins_nothing(desk):
    desk.beat("ann", "T1", on_duty=False, reported_at=desk.now + YEAR)
    desk.now += 1000

    desk.beat("ann", "T2", reported_at=desk.now)

    assert (desk.cleaner("ann")["status"], desk.cleaner("ann")["areaIds"]) == ("IDLE", ["T2"])


def test_a_clock_that_was_set_back_is_believed_after_the_offline_time(desk):
    desk.beat("ann", "T1", reported_at=desk.now)
    areas = []
    for _ in range(4):
        desk.run_until(desk.now + 30_000)
        desk.beat("ann", "T2", reported_at=desk.now - YEAR)
        areas += desk.cleaner("ann")["areaIds"]

    assert areas == ["T1", "T1", "T1", "T2"]


def test_a_cleaner_who_stays_away_leaves_the_table():
    desk = Desk(retention=600)
    desk.beat("ann")
    desk.silence("ann")
    desk.wait(690)

    assert (desk.changelog, desk.board(), len(desk.shard.timers)) == ({}, None, 0)


@pytest.mark.parametrize("fields", [{"batteryLevel": 300}, {"areaIds": [" "]}, {"areaIds": ["T1"] * 201}])
def test_an_impossible_heartbeat_is_refused(fields):
    with pytest.raises(InvalidFields, match=next(iter(fields))):
        Heartbeat.parse({"siteId": SITE, "cleanerId": "ann", "areaIds": ["T1"], "batteryLevel": 50} | fields)
