"""What each result of a call to the ACS means for its task, and what happens when none comes."""

from schemas.transport.messages import AcsResult
from schemas.transport.rows import Task
from schemas.transport.states import CANCELLING, ISSUING, OPEN, UNDER_WAY
from streams.domain import Outcome
from streams.transport import calls, cancelling, feedback, issuing, outages
from streams.transport.policy import UNANSWERED_LIMIT
from streams.transport.yard import TASKYARD, Yard

_STEPS = {"ISSUE": "issue-result", "QUERY": "query-result", "CANCEL": "cancel-result"}
_MEANINGS = {
    "OK": "",
    "RECEIVED": "the ACS has received the request",
    "REFUSED": "the ACS refused",
    "UNKNOWN_TASK": "the ACS does not know the task",
    "NOT_TAKEN": "the ACS did not take the request",
    "NOT_SENT": "the bridge did not send the request",
    "NO_ANSWER": "the ACS did not answer",
    "UNAVAILABLE": "the ACS is unavailable",
    "UNCLEAR": "the ACS's answer is unclear",
}
_NO_RESULT = "no result came in time; is the bridge running?"


def on_result(yard: Yard, result: AcsResult) -> Outcome:
    key, said = str(result.task_id), _MEANINGS[result.outcome]
    if result.message:
        said = f"{said}: {result.message}" if said else result.message
    if result.attempt == outages.NO_ATTEMPT:
        outages.on_bare_probe(yard, result, said)
        return Outcome(key)
    task = yard.open(key)
    if not task or not task.acs:
        return Outcome(key)
    outages.observe(yard, task, result.outcome, said)
    of_last_issue = result.call == "ISSUE" and result.attempt == task.issue_attempt and result.outcome == "OK"
    is_awaited = task.call_is_out and result.attempt == task.attempt and result.call == task.call
    if result.external_task_no and (of_last_issue or is_awaited):
        task.external_task_no = result.external_task_no
    if is_awaited or (of_last_issue and task.at_acs == "maybe" and task.status in OPEN):
        (_issued if result.call == "ISSUE" else _asked)(yard, task, result, said)
        yard.note(task, _STEPS[result.call], "acs", "applied", said or result.status)
        issuing.save_and_issue(yard, key, task)
    else:
        yard.note(task, _STEPS[result.call], "acs", "ignored", f"late: {said or result.status or 'OK'}")
        yard.save(key, task)
        issuing.fill_slots(yard, yard.lines[task.acs])
    return Outcome(key)


def on_due(yard: Yard, task: Task) -> None:
    """The task's call is to be made, or its result has not come."""
    assert task.call
    if task.call_is_out:
        _bridge_failed(yard, task, _NO_RESULT)
        if task.call == "ISSUE":
            _outcome_unknown(yard, task, _NO_RESULT, excused=yard.lines[task.acs].is_down)
        else:
            _ask_again(yard, task)
        yard.note(task, "timer", TASKYARD, message=_NO_RESULT)
    elif task.call == "ISSUE":
        task.call_due = 0
    elif task.status == CANCELLING and cancelling.give_up_if_spent(yard, task):
        yard.note(task, "timer", TASKYARD, message=task.issue_error_msg)
    else:
        calls.ask(yard, task, task.call)


def _issued(yard: Yard, task: Task, result: AcsResult, said: str) -> None:
    match result.outcome:
        case "OK":
            feedback.adopt(yard, task, "ACCEPTED")
        case "REFUSED":
            issuing.refused(yard, task, said)
        case "NOT_TAKEN" | "NOT_SENT":
            task.issue_error_msg = said
            (_count_unanswered if result.outcome == "NOT_TAKEN" else _bridge_failed)(yard, task, said)
            issuing.not_taken(yard, task)
        case "NO_ANSWER" | "UNAVAILABLE":
            _count_unanswered(yard, task, said)
            _outcome_unknown(yard, task, said, excused=result.outcome == "UNAVAILABLE" or yard.lines[task.acs].is_down)
        case _:
            _outcome_unknown(yard, task, said, excused=False)


def _outcome_unknown(yard: Yard, task: Task, said: str, *, excused: bool) -> None:
    """The task stays in 045 and the ACS is asked. It is never sent again before that."""
    task.issue_error_msg = said
    task.excused = excused
    calls.ask(yard, task, "QUERY")


def _asked(yard: Yard, task: Task, result: AcsResult, said: str) -> None:
    """The result of a query or a cancel."""
    match result.call, result.outcome:
        case "QUERY", "OK":
            task.unanswered = 0
            _found(yard, task, feedback.understand(yard, task, task.acs, result.status) or "ACCEPTED")
        case "CANCEL", "OK":
            feedback.adopt(yard, task, "CANCELLED")
        case "CANCEL", "RECEIVED":
            task.unanswered = 0
            if task.status == CANCELLING:
                cancelling.spend_attempt(yard, task, yard.policy.cancel_interval)
            else:
                calls.ask(yard, task, "QUERY", yard.policy.cancel_interval)
        case "CANCEL", "REFUSED":
            task.unanswered = 0
            task.cancel = "refused"
            task.issue_error_msg = said
            calls.ask(yard, task, "QUERY")
        case _, "UNKNOWN_TASK":
            _not_found(yard, task, result.asked_at)
        case _, "NOT_SENT":
            _bridge_failed(yard, task, said)
            _ask_again(yard, task)
        case _, outcome if task.status == CANCELLING and outcome not in outages.UNANSWERED:
            cancelling.spend_attempt(yard, task, yard.policy.backoff(task.tries + 1))
        case _, outcome:
            task.excused |= outcome in outages.UNANSWERED
            _count_unanswered(yard, task, said)
            _ask_again(yard, task)


def _found(yard: Yard, task: Task, word: str) -> None:
    had_refused_cancel, has_outcome = task.status == CANCELLING, task.status not in OPEN
    feedback.adopt(yard, task, word)
    if word in feedback.ENDS:
        return
    if had_refused_cancel:
        calls.fail(yard, task, "cancel failed", f"the task goes on, since its cancel failed: {task.issue_error_msg}")
    elif has_outcome:
        cancelling.still_running(yard, task)


def _not_found(yard: Yard, task: Task, asked_at: int) -> None:
    """A request can sit in a proxy and land late, so this counts only once the last issue no longer can."""
    assert task.call
    if not (task.status == ISSUING and task.excused):
        task.unanswered = 0
    if asked_at < task.settled_at:
        calls.plan(task, task.call, max(task.settled_at, yard.now + yard.policy.backoff(1)))
    elif task.status not in OPEN:
        task.at_acs = "no"
        calls.hang_up(task)
    elif task.status == CANCELLING:
        cancelling.unknown_to_acs(yard, task)
    elif task.status in UNDER_WAY:
        task.at_acs = "no"
        calls.fail(yard, task, "lost", "the ACS had accepted the task, and no longer knows it")
    else:
        issuing.never_arrived(yard, task)


def _ask_again(yard: Yard, task: Task) -> None:
    assert task.call
    calls.ask(yard, task, task.call, yard.policy.backoff(task.unanswered))


def _bridge_failed(yard: Yard, task: Task, said: str) -> None:
    """The call that is out was lost or dropped. That points to an outage, unless another call was answered since."""
    if yard.lines[task.acs].answered_at < task.call_due - yard.policy.result_deadline:
        outages.observe(yard, task, "NO_ANSWER", said)
    task.excused = True
    _count_unanswered(yard, task, said)


def _count_unanswered(yard: Yard, task: Task, said: str) -> None:
    """If nothing else had been answered meanwhile, this many calls would have begun an outage."""
    task.unanswered += 1
    if task.unanswered >= UNANSWERED_LIMIT and not yard.lines[task.acs].is_down:
        yard.raise_incident(task, "task-stuck", f"{task.unanswered} calls about this task failed in a row: {said}")
