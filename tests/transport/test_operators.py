import json

import pytest

from schemas.transport.messages import TaskEvent, TaskReply
from schemas.transport.rows import LateDelete
from tests.transport.desk import START, Desk


def failed_but_maybe_running(desk):
    task_id = desk.task_in("068")
    desk.answer(task_id, "REFUSED", message="too late")
    desk.answer(task_id, "OK", "EXECUTING")
    assert "too late" in desk.show(task_id)["issueErrorMsg"]
    return task_id


@pytest.mark.parametrize(
    ("outcome", "status"), [("NOT_TAKEN", "069"), ("NOT_SENT", "069"), ("REFUSED", "069"), ("OK", "068")]
)
def test_a_cancel_in_045_is_remembered(outcome, status):
    desk = Desk()
    task_id = desk.create()
    assert "request is in" in desk.act(task_id, "cancel").msg
    desk.restore()
    assert desk.waits_for(task_id) == "cancel-pending"
    desk.answer(task_id, outcome)
    assert desk.status(task_id) == status
    assert desk.call_names() == (["ISSUE", "CANCEL"] if status == "068" else ["ISSUE"])


@pytest.mark.parametrize(
    ("answer", "status"), [(("UNKNOWN_TASK",), "069"), (("OK", "EXECUTING"), "068"), (("OK", "FINISHED"), "067")]
)
def test_a_cancel_in_045_outlasts_an_unknown_outcome(answer, status):
    desk = Desk()
    task_id = desk.create()
    desk.act(task_id, "cancel")
    desk.wait(59)
    desk.answer(task_id, *answer, asked_at=desk.now + 1000)
    assert (desk.status(task_id), desk.issued()) == (status, [task_id])


def test_feedback_sets_a_remembered_cancel_going():
    desk = Desk()
    task_id = desk.create()
    desk.act(task_id, "cancel")
    desk.report(task_id, "EXECUTING")
    assert (desk.status(task_id), desk.call_names()) == ("068", ["ISSUE", "CANCEL"])


@pytest.mark.parametrize("retried", [False, True])
def test_a_cancel_in_090_or_040_goes_to_an_acs_that_may_have_the_task(retried):
    desk = Desk()
    task_id = failed_but_maybe_running(desk)
    if retried:
        desk.act(task_id, "retry")
    desk.act(task_id, "cancel")
    assert (desk.status(task_id), desk.call_names()[-1]) == ("068", "CANCEL")


def test_a_task_that_the_acs_failed_cannot_be_retried_and_is_cancelled_at_once():
    desk = Desk()
    task_id = desk.task_in("060")
    desk.report(task_id, "FAILED")
    assert "cancel it and create" in desk.act(task_id, "retry").msg
    assert desk.show(task_id)["actions"] == ["cancel", "force-cancel", "finish"]
    desk.act(task_id, "cancel")
    assert (desk.status(task_id), desk.call_names()) == ("069", ["ISSUE"])


@pytest.mark.parametrize(("state", "status"), [("060", "069"), ("061", "090")])
def test_a_cancel_of_a_task_that_the_acs_does_not_know_counts_once_the_issue_has_settled(state, status):
    desk = Desk()
    task_id = desk.task_in(state)
    desk.act(task_id, "cancel")
    desk.answer(task_id, "UNKNOWN_TASK")
    assert (desk.status(task_id), desk.next_call().call, desk.now) == ("068", "CANCEL", START + 60_000)
    desk.answer(task_id, "UNKNOWN_TASK")
    assert desk.status(task_id) == status


def test_a_cancel_that_is_only_received_is_sent_five_times_a_minute_apart():
    desk = Desk()
    task_id = desk.task_in("068")
    for _ in range(5):
        assert desk.status(task_id) == "068"
        desk.answer(task_id, "RECEIVED")
        desk.wait(60)
    assert [command.expires_at - 20_000 - START for command in desk.calls()[1:]] == [n * 60_000 for n in range(5)]
    assert (desk.status(task_id), desk.incidents()) == ("090", ["task-failed"])
    desk.report(task_id, "CANCELLED")
    assert json.loads(desk.emitted(TaskEvent)[0].payload)["operator"] == "night-shift"


@pytest.mark.parametrize(("outcome", "spends"), [("UNCLEAR", True), ("NO_ANSWER", False), ("NOT_TAKEN", False)])
def test_only_an_answered_cancel_spends_an_attempt(outcome, spends):
    desk = Desk()
    task_id = desk.task_in("068")
    for _ in range(4):
        desk.answer(task_id, outcome)
        assert desk.next_call().call == "CANCEL"
    desk.answer(task_id, outcome)
    desk.wait(20)
    assert desk.status(task_id) == ("090" if spends else "068")


@pytest.mark.parametrize("action", ["finish", "force-cancel"])
@pytest.mark.parametrize("end", [("OK", "CANCELLED"), ("OK", "FAILED"), ("UNKNOWN_TASK",)])
def test_a_task_ended_by_hand_is_withdrawn_from_the_acs_until_it_has_ended_there(action, end):
    desk = Desk(retention=10)
    task_id = desk.task_in("060")
    assert desk.act(task_id, action).msg == "the request is in; WMS is still processing it"
    assert json.loads(desk.emitted(TaskEvent)[0].payload)["operator"] == "night-shift"
    desk.call_back(task_id, "SUCCESS")
    for number in range(6):
        assert desk.incidents() == (["withdrawal-slow"] if number == 5 else [])
        desk.answer(task_id, "REFUSED")
        desk.answer(task_id, "OK", "EXECUTING")
        desk.restore()
        assert desk.next_call().call == "CANCEL"
    desk.answer(task_id, "RECEIVED")
    assert (desk.next_call().call, desk.waits_for(task_id)) == ("QUERY", "withdrawal")
    desk.answer(task_id, *end)
    desk.wait(0.1)
    assert (desk.incidents(), desk.show(task_id)) == ([], None)


def test_a_withdrawal_outlasts_an_issue_that_may_still_land():
    desk = Desk()
    task_id = desk.create()
    desk.act(task_id, "force-cancel")
    desk.answer(task_id, "UNKNOWN_TASK")
    assert desk.next_call().call == "CANCEL"


@pytest.mark.parametrize("state", ["010", "040", "090"])
def test_finishing_a_task_that_the_acs_lacks_makes_no_call(state):
    desk = Desk()
    desk.act(desk.task_in(state), "finish")
    assert "CANCEL" not in desk.call_names()


def test_a_load_that_moved_after_a_forced_cancel_is_an_incident():
    desk = Desk()
    task_id = desk.task_in("061")
    desk.act(task_id, "force-cancel")
    desk.answer(task_id, "REFUSED")
    desk.answer(task_id, "OK", "FINISHED")
    assert (desk.status(task_id), desk.incidents()) == ("069", ["outcome-conflict"])


def test_a_retry_asks_first_and_meanwhile_the_route_is_fixed():
    desk = Desk()
    task_id = failed_but_maybe_running(desk)
    desk.act(task_id, "retry")
    assert (desk.status(task_id), desk.waits_for(task_id)) == ("040", "acs-check")
    assert desk.act(task_id, "issue").code == 409
    for field in ("pointCode1", "vehicleCode", "agvSystemType"):
        assert desk.act(task_id, "update", {field: "Z"}).msg == f"{field} cannot change while the ACS may have the task"
    assert desk.act(task_id, "update", {"priority": 5, "pointCode1": "A"}).code == 0
    assert desk.issued() == [task_id]
    desk.answer(task_id, "OK", "EXECUTING")
    assert desk.status(task_id) == "060"


def test_a_retry_never_issues_an_incomplete_task():
    desk = Desk()
    task_id = desk.task_in("010")
    desk.report(task_id, "EXECUTING")
    desk.next_call()
    desk.answer(task_id, "UNKNOWN_TASK")
    desk.act(task_id, "retry")
    assert (desk.status(task_id), desk.issued()) == ("010", [])


def test_an_update_completes_a_task_or_makes_it_incomplete():
    desk = Desk(issue_limit=1)
    first, task_id = desk.create(), desk.task_in("010", vehicleCode="V", requestParam={"a": 1})
    assert desk.waits_for(task_id) == "points"
    desk.act(task_id, "update", {"pointCode2": " C ", "priority": "7", "vehicleCode": None, "unheardOf": 1})
    view = desk.show(task_id)
    assert (view["taskStatus"], view["pointCode2"], view["priority"]) == ("040", "C", 7)
    assert (view["vehicleCode"], view["requestParam"]) == (None, {"a": 1})
    desk.act(task_id, "update", {"pointCode3": "D"})
    desk.answer(first, "OK")
    assert desk.status(task_id) == "010"
    desk.act(task_id, "update", {"pointCode4": "E"})
    assert desk.status(task_id) == "045"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (None, "names no field"),
        ({"prority": 1}, "names no field"),
        ({"priority": "high"}, "priority"),
        ('{"priority": 1e99999999999999999999}', "too large"),
        ({"handleCode": ""}, "handleCode"),
        ({"bizId": "8", "priority": 1}, "bizId cannot change"),
        ({"ownerService": "LMS"}, "ownerService cannot change"),
    ],
)
def test_a_bad_update_changes_nothing(changes, cause):
    desk = Desk()
    task_id = desk.task_in("040", bizId="7")
    before, outcome = desk.show(task_id), desk.act(task_id, "update", changes)
    assert (outcome.code, desk.show(task_id)) == (400, before)
    assert cause in outcome.msg


def test_a_resent_command_takes_effect_once():
    desk = Desk()
    task_id = desk.task_in("090")
    desk.act(task_id, "retry", requestId="r")
    desk.answer(task_id, "REFUSED")
    desk.restore()
    outcome = desk.act(task_id, "retry", requestId="r")
    assert (outcome.code, outcome.msg[:6], desk.status(task_id)) == (0, "repeat", "090")
    assert desk.act(task_id, "cancel", requestId="r").code == 409
    assert desk.act(desk.task_in("090"), "retry", requestId="r").msg == ""


def test_a_refused_command_may_be_sent_again():
    desk = Desk()
    task_id = desk.create()
    assert desk.act(task_id, "retry", requestId="r").code == 409
    desk.answer(task_id, "REFUSED")
    assert desk.act(task_id, "retry", requestId="r").code == 0


def test_delete_marks_a_task_and_after_retention_leaves_word_for_postgres():
    desk = Desk(retention=10)
    live, old = desk.task_in("070"), desk.task_in("080")
    desk.act(live, "delete")
    assert (desk.show(live)["deleted"], desk.show(live)["actions"]) == (True, [])
    desk.wait(10)
    assert desk.act(old, "delete").code == 0
    assert desk.entries[-1] == LateDelete(old, desk.now, "night-shift", "why")


@pytest.mark.parametrize("action", ["cancel", "delete"])
def test_a_command_for_an_unknown_task_is_answered_with_404(action):
    desk = Desk()
    assert desk.act(5, action, requestId="r").code == 404
    assert [(reply.code, reply.request_id, reply.task_id) for reply in desk.emitted(TaskReply)] == [(404, "r", 5)]


def test_the_history_tells_the_whole_story():
    desk = Desk()
    task_id = desk.create()
    desk.wait(2)
    desk.answer(task_id, "OK")
    desk.wait(3)
    desk.act(task_id, "Force_Cancel")
    assert [(e.input, e.actor, e.old_status, e.new_status, e.spent_ms) for e in desk.history(task_id)] == [
        ("create", "WMS", "", "040", 0),
        ("issue", "taskyard", "040", "045", 0),
        ("issue-result", "acs", "045", "050", 2000),
        ("force-cancel", "night-shift", "050", "069", 3000),
    ]


def test_a_task_says_what_it_waits_for_until_when_and_what_happens_then():
    desk = Desk()
    assert desk.show(desk.task_in("060"))["waitingFor"] == {
        "code": "feedback",
        "then": "ask-acs",
        "until": "2027-01-15T08:10:00.000+00:00",
        "acs": "default",
        "owner": "WMS",
        "error": None,
        "text": "Waits for the ACS default to report progress. If there is none by 2027-01-15T08:10:00.000+00:00, "
        "it is asked.",
    }
    assert desk.show(desk.task_in("070"))["waitingFor"] is None
    assert desk.show("ids") is None


def test_a_commands_request_id_is_forgotten_after_the_retention_time():
    desk = Desk(retention=10)
    task_id = desk.task_in("040")
    desk.act(task_id, "update", {"priority": 1}, requestId="r")
    desk.wait(10)
    assert desk.stored.keys() == {"ids", str(task_id)}
