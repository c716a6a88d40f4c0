// What a task waits for, in one sentence, beside the actions that are legal for it now.
import { html } from "../lib/html.js";
import { t, term } from "../lib/i18n.js";
import { openDialog } from "../ui/dialog.js";
import { ActionButtons, ActionDialog, Answer, deadline } from "../ui/subject.js";
import { EditTaskDialog } from "./form.js";
import { ACTION_ICONS, routeOf, TASKS, TONES } from "./states.js";

const DANGEROUS = ["cancel", "force-cancel", "finish", "delete"];

/** The action that most likely gets the task moving, if it needs one. */
export function remedy({ taskStatus, isAutoIssue, callbackStatus, actions = [] }) {
  if (actions.includes("retry") && (taskStatus === "090" || callbackStatus === "FAILED")) return "retry";
  if (taskStatus === "040" && isAutoIssue === "0") return "issue";
  return { "010": "update", "090": "cancel" }[taskStatus];
}

/** The words of the ACS or the owner on what last went wrong, while they still matter. */
export function lastError(task) {
  if (["040", "045", "068", "090"].includes(task.taskStatus)) return task.issueErrorMsg;
  return ["067", "069"].includes(task.taskStatus) ? task.callbackErrorMsg : null;
}

function act(task, action) {
  if (action === "update") return openDialog(EditTaskDialog, { task });
  return openDialog(ActionDialog, {
    words: `taskAction.${action}`,
    subject: [task.taskCode, task.bizId, routeOf(task)].filter(Boolean).join(" · "),
    path: `${TASKS}/${task.taskId}/${action}`,
    danger: DANGEROUS.includes(action),
  });
}

function sentence({ waitingFor: waiting, taskStatus, ownerService, actions }, now) {
  if (!waiting) return term("taskEnded", taskStatus, { owner: ownerService });
  if (waiting.code === "operator" && !actions.includes("retry")) return t("task.beyondRetry");
  return term("taskWaits", waiting.code, { ...waiting, deadline: deadline(waiting.until, now) }, waiting.text);
}

export function TaskAnswer({ task, heading }) {
  const stranded = task.pickedUp && ["068", "069", "080", "090"].includes(task.taskStatus);
  const primary = remedy(task);
  const needsPerson = task.taskStatus === "090" || primary === "retry";
  const icon = needsPerson
    ? "triangle-exclamation-point"
    : ({ "070": "circle-check", "080": "ban" }[task.taskStatus] ?? "hourglass");
  return html`
    <${Answer} tone=${needsPerson ? "bad" : TONES.get(task.taskStatus)} icon=${icon} heading=${heading}
      sentence=${(now) => sentence(task, now)} detail=${lastError(task)} warning=${stranded && t("task.stranded")}>
      <${ActionButtons} words="taskAction" icons=${ACTION_ICONS} legal=${task.actions} primary=${primary}
        onChoose=${(action) => act(task, action)} />
    <//>`;
}
