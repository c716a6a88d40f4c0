"""Getting a task back from the ACS: in 068, and after a person has ended it without the ACS's word."""

from schemas.transport.actions import MAY_HAVE_IT
from schemas.transport.rows import Task
from schemas.transport.states import ISSUING
from streams.transport import calls, owners
from streams.transport.yard import TASKYARD, Yard

# In 068.


def cancel(yard: Yard, task: Task) -> None:
    if task.status == ISSUING:
        task.cancel = "wanted"
    elif task.at_acs in MAY_HAVE_IT:
        begin(yard, task)
    else:
        owners.conclude(yard, task, "cancel")


def begin(yard: Yard, task: Task) -> None:
    yard.move(task, "cancel at the ACS")
    task.cancel = "sent"
    task.tries = 0
    calls.ask(yard, task, "CANCEL")


def spend_attempt(yard: Yard, task: Task, wait: int) -> None:
    """The ACS answered, but the task has not ended. It may still report so during the wait."""
    task.tries += 1
    calls.plan(task, "QUERY" if task.cancel == "refused" else "CANCEL", yard.now + wait)


def give_up_if_spent(yard: Yard, task: Task) -> bool:
    if task.tries < yard.policy.cancel_attempts:
        return False
    calls.fail(yard, task, "cancel failed", f"the ACS has not cancelled the task after {task.tries} attempts")
    return True


def unknown_to_acs(yard: Yard, task: Task) -> None:
    task.at_acs = "no"
    if task.picked:
        calls.fail(yard, task, "lost", "the ACS does not know the task, but the load had been picked up")
    else:
        owners.conclude(yard, task, "cancel")


# After the outcome.


def end_by_hand(yard: Yard, task: Task, action: str) -> None:
    """Finish or force-cancel. A vehicle may still be moving, so the task is withdrawn from the ACS as well."""
    owners.conclude(yard, task, action)
    if task.at_acs in MAY_HAVE_IT:
        withdraw(yard, task)


def withdraw(yard: Yard, task: Task) -> None:
    task.cancel = "sent"
    task.overdue_at = yard.now + yard.policy.cancel_attempts * yard.policy.cancel_interval
    calls.ask(yard, task, "CANCEL")


def still_running(yard: Yard, task: Task) -> None:
    """The ACS was asked about a task that has its outcome, and is running it."""
    if task.at_acs in MAY_HAVE_IT:
        calls.ask(yard, task, "CANCEL", yard.policy.cancel_interval if task.cancel == "refused" else 0)
        task.cancel = "sent"
    else:
        task.at_acs = "yes"
        yard.raise_incident(task, "running-after-cancel", "the ACS is running a task that was cancelled")
        withdraw(yard, task)


def on_overdue(yard: Yard, task: Task) -> None:
    task.overdue_at = 0
    why = "the task has ended here, but the ACS has still not given it up"
    yard.raise_incident(task, "withdrawal-slow", why)
    yard.note(task, "timer", TASKYARD, message=why)
