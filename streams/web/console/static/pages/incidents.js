// Incidents, grouped by cause. They close by themselves when the cause ends.
import { number } from "../lib/format.js";
import { html } from "../lib/html.js";
import { t, term } from "../lib/i18n.js";
import { useLive } from "../lib/live.js";
import { href, orderHref, queryString, setQuery, taskHref } from "../lib/route.js";
import { mayOperate } from "../lib/session.js";
import { BulkButtons } from "../transport/bulk.js";
import { Age, Button, Card, Clip, Emblem, Icon, PageHead, Segments, Time } from "../ui/basics.js";
import { openDialog } from "../ui/dialog.js";
import { Blank, Loaded } from "../ui/loaded.js";
import { Results } from "../ui/search.js";
import { ActionDialog } from "../ui/subject.js";

// What is lost or done stays so: a person says when it has been dealt with.
const neverEnds = ({ cause, subjectType }) => cause === "outcome-conflict" || subjectType === "partition";
const BULK_ACTIONS = {
  "task-failed": ["retry", "cancel"],
  "callback-failed": ["retry"],
  "task-stuck": ["cancel"],
  "unknown-status": ["cancel"],
};
const SUBJECT_ICONS = { task: "forklift", order: "clipboard-list", acs: "radio-tower" };

export const CauseEmblem = ({ subjectType }) =>
  html`<${Emblem} icon=${SUBJECT_ICONS[subjectType] ?? "server"} tone=${subjectType === "order" ? "warn" : "bad"} />`;

export const NoIncidents = () =>
  html`<${Blank} icon="circle-check" tone="good" title=${t("incidents.none")} text=${t("incidents.noneText")} />`;

/** An order's subject is its site, percent-encoded, then a slash and its id. */
function subjectHref({ subjectType, subject }) {
  if (subjectType === "task") return taskHref(subject);
  if (subjectType !== "order") return href("system");
  const [site, ...orderId] = subject.split("/");
  return orderHref({ siteId: decodeURIComponent(site), orderId: orderId.join("/") });
}

const dismiss = ({ incidentId, cause, subject }) =>
  openDialog(ActionDialog, {
    words: "incidents.dismiss",
    subject: `${term("cause", cause)} · ${subject}`,
    path: "api/incidents/close",
    body: { incidentId },
  });

function Since({ incident }) {
  if (incident.closedAt) return html`${t("incidents.closed")} <${Time} at=${incident.closedAt} />`;
  return html`
    <${Age} since=${incident.openedAt} />${" "}
    ${mayOperate() && neverEnds(incident) && html`
      <${Button} kind="slim" onClick=${() => dismiss(incident)}>${t("incidents.dismiss")}<//>`}`;
}

const columns = () => [
  {
    title: t("incidents.subject"),
    cell: (incident) => html`
      <a class="clip" href=${subjectHref(incident)} title=${incident.subject}>${incident.subject}</a>
      <span class="faint small">${term("subjectType", incident.subjectType)}</span>`,
  },
  { title: t("field.cause"), cell: ({ cause }) => html`<${Clip} text=${term("cause", cause)} />`, kind: "optional" },
  {
    title: t("field.message"),
    cell: ({ message }) => html`<span class="two-lines" title=${message}>${message}</span>`,
    kind: "prose soft",
  },
  {
    title: t("incidents.when"),
    cell: (incident) => html`<${Since} incident=${incident} />`,
    kind: "end soft age figure",
  },
];

const Group = ({ group: { cause, subjectType, count, oldest }, chosen }) => html`
  <li class="group" aria-label=${term("cause", cause)} aria-current=${chosen}>
    <${CauseEmblem} subjectType=${subjectType} />
    <div class="grow">
      <div class="row">
        <a href=${href("incidents", { cause })}><strong>${term("cause", cause)}</strong></a>
        <span class="badge square" data-tone="idle">${number(count)}</span>
        <span class="faint small">${t("overview.oldest")} <${Age} since=${oldest} /></span>
      </div>
      <p class="soft small">${term("advice", cause, {}, "")}</p>
    </div>
    <div class="row">
      <${BulkButtons} kind="slim" actions=${BULK_ACTIONS[cause] ?? []} filters=${{ incidentCause: cause }} />
    </div>
  </li>`;

function Groups({ live, cause }) {
  const list = ({ items }) => html`
    <ul class="items">
      ${items.map(
        (group) => html`
          <${Group} key=${group.cause + group.subjectType} group=${group} chosen=${group.cause === cause} />`,
      )}
    </ul>`;
  return html`<${Card} title=${t("incidents.byCause")}><${Loaded} live=${live}>${list}<//><//>`;
}

export function IncidentsPage({ query: { state = "OPEN", cause, cursor } }) {
  const closed = state === "CLOSED";
  const [causes, live] = [
    useLive("api/incidents/causes"),
    useLive(`api/incidents${queryString({ state, cause, cursor })}`),
  ];
  const clear =
    cause && html`
      <button type="button" class="chip" aria-pressed="true" onClick=${() => setQuery({ cause: "" })}>
        ${term("cause", cause)}<${Icon} name="x" />
      </button>`;
  const nothing =
    closed || cause
      ? html`<${Blank} icon="circle-check" title=${t("incidents.noneHere")} />`
      : html`<${NoIncidents} />`;
  return html`
    <${PageHead} title=${t("nav.incidents")} subtitle=${t("incidents.subtitle")}>
      <${Segments} label=${t("field.status")} value=${state} onChange=${(chosen) => setQuery({ state: chosen })}
        options=${[["OPEN", t("incidents.open")], ["CLOSED", t("incidents.closed")]]} />
    <//>
    ${!closed && causes.data?.items.length > 0 && html`<${Groups} live=${causes} cause=${cause} />`}
    <${Card} title=${closed ? t("incidents.closedTitle") : t("incidents.openTitle")} aside=${clear}>
      <${Results} live=${live} label=${t("nav.incidents")} columns=${columns()} hrefOf=${subjectHref}
        keyOf=${({ incidentId, openedAt }) => incidentId + openedAt}>${nothing}<//>
    <//>`;
}
