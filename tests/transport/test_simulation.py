import pytest

from streams.transport import issuing, results
from tests.transport.simulation import Day, simulate


def test_nothing_is_lost_or_doubled_in_a_short_run():
    totals, moves = simulate(seed=1, inputs=20_000)
    assert len(moves) > 30
    assert totals["incident acs-outage"]


def test_a_seed_replays_its_day():
    first, second = (Day(5).live(minutes=6).world for _ in range(2))
    assert (first.inputs, first.now, first.stored) == (second.inputs, second.now, second.stored)
    assert first.witness.events == second.witness.events


@pytest.mark.parametrize(
    ("module", "name", "bug", "finding"),
    [
        (results, "_not_found", lambda real: lambda yard, task, at: real(yard, task, at + 30_000), "moved twice"),
        (results, "_outcome_unknown", lambda _: lambda yard, task, *a, **k: issuing.not_taken(yard, task), "twice"),
        (issuing, "fill_slots", lambda _: lambda yard, line: None, "never ended"),
    ],
    ids=["believes-unknown-too-soon", "resends-without-asking", "forgets-the-queue"],
)
def test_a_planted_bug_is_found(monkeypatch, module, name, bug, finding):
    monkeypatch.setattr(module, name, bug(getattr(module, name)))
    with pytest.raises(AssertionError, match=finding):
        for seed in range(0, 60, 3):
            Day(seed).live(minutes=10)
