// The form that creates a task or edits one.
import { post } from "../lib/api.js";
import { fromLocalInput, toLocalInput } from "../lib/format.js";
import { html } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { go, taskHref } from "../lib/route.js";
import { meta } from "../lib/session.js";
import { useStore } from "../lib/store.js";
import { Dialog } from "../ui/dialog.js";
import { Field, Signature } from "../ui/fields.js";
import { toast } from "../ui/toasts.js";
import { TASKS } from "./states.js";

const LEGS = ["pointCode1", "pointCode2", "vehicleCode", "pointCode3", "pointCode4", "vehicleCode2"];

/** A task's fields as the form's inputs hold them. */
const asInputs = (task) => ({
  ...task,
  notBefore: toLocalInput(task.notBefore),
  requestParam: task.requestParam && JSON.stringify(task.requestParam, null, 2),
});

const asFields = ({ notBefore, ...values }) =>
  notBefore === undefined ? values : { ...values, notBefore: fromLocalInput(notBefore) || null };

/** Without `task`, the fields that only a new task can be given are there too. */
function TaskFields({ task }) {
  const site = useStore(meta);
  const initial = task ? asInputs(task) : { priority: 0, isAutoIssue: "1" };
  const field = (name, more) => html`<${Field} name=${name} initial=${String(initial[name] ?? "")} ...${more} />`;
  const group = (legend, ...fields) =>
    html`<fieldset><legend>${legend}</legend><div class="fields">${fields}</div></fieldset>`;
  return html`
    ${!task &&
      group(
        t("form.business"),
        field("ownerService", {
          required: true,
          options: (site?.transport.owners ?? []).map((owner) => [owner, owner]),
        }),
        field("handleCode", { required: true }),
        field("bizType"),
        field("bizId"),
      )}
    ${group(t("form.move"), ...LEGS.map((name) => field(name)))}
    ${group(
      t("form.dispatch"),
      field("acsTaskType", { required: true }),
      field("priority", { type: "number", required: true, hint: t("form.priorityHint") }),
      field("isAutoIssue", {
        options: [
          ["1", t("task.automatic")],
          ["0", t("task.manual")],
        ],
      }),
    )}
    <details>
      <summary>${t("form.more")}</summary>
      <div class="fields">
        ${field("taskName", { maxlength: 2000 })} ${field("taskType")} ${field("productArea")}
        ${field("agvSystemType", { suggestions: site?.acs })} ${field("notBefore", { type: "datetime-local" })}
        ${field("requestParam", { rows: 4, wide: true, hint: t("form.jsonHint") })}
      </div>
    </details>`;
}

export function CreateTaskDialog() {
  async function create(values, requestId) {
    const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value));
    const { msg, data: task } = await post("rpc-api/task/transport/create", { ...asFields(given), requestId });
    toast(msg ? t("form.taskExists", task) : t("form.taskCreated", task));
    go(taskHref(task.taskId));
  }
  return html`
    <${Dialog} broad title=${t("tasks.new")} text=${t("form.createText")} submit=${t("form.createTask")}
      onSubmit=${create}>
      <${TaskFields} />
    <//>`;
}

/** Sends only what was changed, so that it undoes nobody else's change. */
export function EditTaskDialog({ task }) {
  async function save(values, requestId) {
    const before = asInputs(task);
    const changed = Object.entries(values).filter(([name, value]) => value !== String(before[name] ?? "").trim());
    await post(`${TASKS}/${task.taskId}/update`, { ...asFields(Object.fromEntries(changed)), requestId });
    toast(t("taskAction.update.done"));
  }
  return html`
    <${Dialog} broad title=${t("taskAction.update.title")} text=${task.taskCode} submit=${t("form.save")}
      onSubmit=${save}>
      <${TaskFields} task=${task} />
      <${Signature} focus=${false} />
    <//>`;
}
