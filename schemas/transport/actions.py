"""What an operator may do with a task now."""

from schemas.transport.rows import Task
from schemas.transport.states import ACTIONS, FAILED, STATES, WITH_OWNER

MAY_HAVE_IT = ("maybe", "yes")
"""Values of `Task.at_acs` with which a vehicle may be moving."""


def objection(task: Task, action: str, *, has_acs: bool = True) -> str:
    """Why the action cannot be taken; empty if it can."""
    if task.status not in ACTIONS[action]:
        allowed = ", ".join(sorted(ACTIONS[action]))
        return f"the task is in {task.status} ({STATES[task.status]}); {action} is for a task in {allowed}"
    match action:
        case "issue" if task.at_acs in MAY_HAVE_IT:
            return "the ACS may have the task already, and is being asked"
        case "issue" if not has_acs:
            return "no ACS is configured for the task"
        case "cancel" if task.cancel == "wanted":
            return "a cancel is already in, and waits for the result of the issue"
        case "retry" if task.status == FAILED and task.at_acs == "failed":
            return "the ACS itself failed the task: cancel it and create a new one"
        case "retry" if task.status in WITH_OWNER and task.callback_status != "FAILED":
            return f"{task.owner_service} is still processing the event"
        case "delete" if task.deleted and "outcome-conflict" not in task.incidents:
            return "the task is deleted already"
    return ""


def legal_actions(task: Task, *, has_acs: bool = True) -> list[str]:
    return [action for action in ACTIONS if not objection(task, action, has_acs=has_acs)]
