"""Calls to the ACS. A task has one at a time, which is planned, out, or parked by an outage."""

from schemas.transport.messages import AcsCommand
from schemas.transport.rows import Call, Task
from streams.transport.yard import Yard


def plan(task: Task, call: Call, due: int) -> None:
    """From now on, the result of any earlier call is late and settles nothing."""
    task.call = call
    task.call_due = due
    task.call_is_out = task.parked = False


def hang_up(task: Task) -> None:
    task.call = ""
    task.call_due = task.overdue_at = task.unanswered = 0
    task.call_is_out = task.parked = False


def ask(yard: Yard, task: Task, call: Call, wait: int = 0) -> None:
    """Makes the call after the wait. During an outage it is parked instead."""
    if yard.lines[task.acs].is_down:
        plan(task, call, 0)
        task.parked = task.excused = True
    elif wait:
        plan(task, call, yard.now + wait)
    else:
        send(yard, task, call)


def send(yard: Yard, task: Task, call: Call, body: str = "") -> None:
    task.call = call
    task.call_due = yard.now + yard.policy.result_deadline
    task.call_is_out = True
    task.parked = False
    task.attempt += 1
    yard.emit(
        AcsCommand(
            task_id=task.task_id,
            call=call,
            attempt=task.attempt,
            acs=task.acs,
            expires_at=yard.now + yard.policy.command_expiry,
            external_task_no=task.external_task_no,
            body=body,
        )
    )


def fail(yard: Yard, task: Task, cause: str, why: str) -> None:
    """To 090, where nothing happens until a person acts or the ACS reports."""
    hang_up(task)
    yard.move(task, cause)
    task.issue_error_msg = why
    yard.raise_incident(task, "task-failed", why)
