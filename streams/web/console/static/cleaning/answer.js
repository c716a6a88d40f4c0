// What an order waits for, in one sentence, beside the actions that are legal for it now.
import { html } from "../lib/html.js";
import { t, term } from "../lib/i18n.js";
import { SLOW, useLive } from "../lib/live.js";
import { orderHref } from "../lib/route.js";
import { openDialog } from "../ui/dialog.js";
import { Field } from "../ui/fields.js";
import { ActionButtons, ActionDialog, Answer, deadline } from "../ui/subject.js";
import { orderName, orderPath, priorityOptions, sitePath, TONES } from "./orders.js";

const ICONS = {
  resume: "play",
  reassign: "users",
  escalate: "chevrons-up",
  confirm: "thumbs-up",
  arrive: "map-pin",
  complete: "check",
  pause: "pause",
  decline: "undo-2",
  cancel: "ban",
};
const REMEDIES = { resume: "resume", "no-cleaner": "reassign", barred: "reassign", signal: "reassign" };

function AssigneeField({ order }) {
  const cleaners = useLive(`${sitePath(order.siteId)}/board`, SLOW).data?.cleaners ?? [];
  const others = cleaners.filter(({ cleanerId, status }) => status !== "OFFLINE" && cleanerId !== order.assigneeId);
  return html`
    <${Field} name="assigneeId" required autofocus suggestions=${others.map(({ cleanerId }) => cleanerId)} />`;
}

function act(order, action) {
  const higher = priorityOptions()
    .filter(([priority]) => priority < order.priority)
    .reverse();
  openDialog(ActionDialog, {
    words: `orderAction.${action}`,
    subject: `${orderName(order)} · ${order.areaId}`,
    path: `${orderPath(order)}/${action}`,
    danger: action === "cancel",
    children: {
      reassign: html`<${AssigneeField} order=${order} />`,
      escalate: html`<${Field} name="priority" options=${higher} />`,
    }[action],
  });
}

function sentence({ waitingFor: waiting, status, assigneeId, areaId }, now) {
  if (!waiting) return term("orderEnded", status);
  const values = { cleaner: assigneeId, area: areaId, deadline: deadline(waiting.until, now) };
  const what = term("orderWaits", waiting.code, values, waiting.text);
  return t(waiting.then ? "order.waitsThen" : "order.waits", { what, then: term("orderThen", waiting.then, values) });
}

export function OrderAnswer({ order }) {
  const primary = REMEDIES[order.waitingFor?.code];
  const icon = { COMPLETED: "circle-check", CANCELLED: "ban", PAUSED: "pause" }[order.status] ?? "hourglass";
  const detail =
    order.interruptedBy && html`
      ${t("order.interruptedBy")} <a href=${orderHref({ siteId: order.siteId, orderId: order.interruptedBy })}>
        ${order.interruptedBy}
      </a>`;
  return html`
    <${Answer} tone=${primary ? "warn" : TONES.get(order.status)} icon=${icon} sentence=${(now) => sentence(order, now)}
      detail=${detail}>
      <${ActionButtons} words="orderAction" icons=${ICONS} legal=${order.actions} primary=${primary}
        onChoose=${(action) => act(order, action)} />
    <//>`;
}
