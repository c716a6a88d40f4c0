// Records that could not be processed: why, what they held, and replaying them.
import { post } from "../lib/api.js";
import { number } from "../lib/format.js";
import { html, useRef, useState } from "../lib/html.js";
import { t, term } from "../lib/i18n.js";
import { useLive } from "../lib/live.js";
import { href, path, queryString, setQuery } from "../lib/route.js";
import { mayOperate } from "../lib/session.js";
import { Badge, Button, Card, Clip, Facts, Json, PageHead, Segments, Time } from "../ui/basics.js";
import { Dialog, openDialog } from "../ui/dialog.js";
import { Signature } from "../ui/fields.js";
import { Blank, Loaded, Progress, Stale } from "../ui/loaded.js";
import { Results } from "../ui/search.js";
import { Answer } from "../ui/subject.js";
import { toast } from "../ui/toasts.js";

const BYTES_SHOWN = 1024;
const letterHref = ({ id }) => href("dead-letter", { id });
const canReplay = (letter) => mayOperate() && letter.replayable && !letter.replayedAt;

/** `which` is `{ids}` or `{all, cause}`. The first answer's `before` keeps letters that fail again out of later rounds. */
function ReplayDialog({ which, count, subject }) {
  const [done, setDone] = useState();
  const progress = useRef({ replayed: 0 });
  async function replay(signature) {
    for (let more = true; more; ) {
      setDone(progress.current.replayed);
      const { data } = await post("api/dead-letters/replay", { ...which, ...signature, before: progress.current.before });
      progress.current = { before: data.before, replayed: progress.current.replayed + data.replayed };
      more = data.more;
    }
    toast(t("letters.replayedCount", { count: progress.current.replayed }));
  }
  return html`
    <${Dialog} title=${t("letters.replayTitle", { count })} text=${subject} submit=${t("letters.replayTitle", { count })} onSubmit=${replay}>
      <p>${t("letters.replayText")}</p>
      <${Signature} />
      ${which.all && done !== undefined && html`<${Progress} label=${t("bulk.running")} done=${done} total=${count} />`}
    <//>`;
}

const ReplayButton = ({ letter, kind }) => canReplay(letter) && html`
  <${Button} kind=${kind} icon="rotate-cw" onClick=${() => openDialog(ReplayDialog, { which: { ids: [letter.id] }, count: 1, subject: letter.letterId })}>
    ${t("letters.replay")}
  <//>`;

function Fate({ letter }) {
  if (letter.failedAgainAs) return html`<${Badge} tone="warn">${t("letters.failedAgain")}<//>`;
  return letter.replayedAt && html`<${Badge} tone="good">${t("letters.replayed")}<//>`;
}

const columns = () => [
  {
    title: t("field.cause"),
    cell: (letter) => html`<a class="clip" href=${letterHref(letter)}>${term("letterCause", letter.cause)}</a><${Clip} kind="faint small" text=${letter.topic} />`,
  },
  { title: t("field.message"), cell: ({ message }) => html`<span class="two-lines" title=${message}>${message}</span>`, kind: "prose soft" },
  { title: t("letters.time"), cell: ({ time }) => html`<${Time} at=${time} />`, kind: "soft" },
  { title: t("letters.action"), cell: (letter) => html`<${Fate} letter=${letter} /><${ReplayButton} letter=${letter} kind="slim" />`, kind: "end" },
];

export function DeadLettersPage({ query: { replayed = "false", cause, cursor } }) {
  const waiting = replayed === "false";
  const live = useLive(`api/dead-letters${queryString({ replayed, cause, cursor })}`);
  const causes = useLive("api/dead-letters/causes").data?.items ?? [];
  const count = causes.filter((group) => !cause || group.cause === cause).reduce((sum, group) => sum + group.count, 0);
  const replayAll = () => openDialog(ReplayDialog, { which: { all: true, cause }, count, subject: cause && term("letterCause", cause) });
  const chip = (value, label, size) => html`
    <button type="button" class="chip" key=${value} aria-pressed=${value === (cause ?? "")} onClick=${() => setQuery({ cause: value })}>
      ${label}${size && html` <strong>${number(size)}</strong>`}
    </button>`;
  return html`
    <${PageHead} title=${t("nav.deadLetters")} subtitle=${t("letters.subtitle")}>
      <${Segments} label=${t("field.status")} value=${replayed} onChange=${(chosen) => setQuery({ replayed: chosen, cause: "" })}
        options=${[["false", t("letters.waiting")], ["true", t("letters.replayed")]]} />
      ${waiting && count > 0 && mayOperate() && html`<${Button} kind="primary" icon="rotate-cw" onClick=${replayAll}>${t("letters.replayAll", { count })}<//>`}
    <//>
    ${waiting && causes.length > 0 && html`
      <div class="row chips" role="group" aria-label=${t("field.cause")}>
        ${chip("", t("filter.any"))}${causes.map((group) => chip(group.cause, term("letterCause", group.cause), group.count))}
      </div>`}
    <div class="card">
      <${Results} live=${live} label=${t("nav.deadLetters")} columns=${columns()} hrefOf=${letterHref}>
        ${waiting
          ? html`<${Blank} icon="circle-check" tone="good" title=${t("letters.none")} text=${t("letters.noneText")} />`
          : html`<${Blank} icon="mail-x" title=${t("letters.noneReplayed")} />`}
      <//>
    </div>`;
}

function hexDump(base64) {
  const bytes = [...atob(base64).slice(0, BYTES_SHOWN)];
  const rows = Array.from({ length: Math.ceil(bytes.length / 16) }, (_, row) => bytes.slice(row * 16, row * 16 + 16));
  const hex = (row) => row.map((byte) => byte.charCodeAt(0).toString(16).padStart(2, "0")).join(" ").padEnd(49);
  return rows.map((row) => hex(row) + row.join("").replace(/[^ -~]/g, ".")).join("\n");
}

function Content({ letter: { content, text, recordType, valueBase64, size } }) {
  const decoded = content ?? text;
  return html`
    <${Card} title=${t("letters.content")} note=${recordType ?? t(text ? "letters.asText" : "letters.notDecoded")}>
      <div class="card-body stack tight">
        ${decoded && html`<${Json} value=${decoded} />`}
        ${valueBase64
          ? html`
            <details open=${!decoded}>
              <summary>${t(size > BYTES_SHOWN ? "letters.firstBytes" : "letters.bytes", { count: BYTES_SHOWN })}</summary>
              <${Json} value=${hexDump(valueBase64)} />
            </details>`
          : html`<p class="faint">${t("letterCause.empty")}</p>`}
      </div>
    <//>`;
}

function Letter({ letter }) {
  const link = (id) => id && html`<a href=${letterHref({ id })}>${t("letters.open")}</a>`;
  const facts = [
    [t("letters.position"), letter.letterId],
    [t("letters.key"), letter.key],
    [t("letters.size"), t("letters.byteCount", { count: letter.size })],
    [t("letters.time"), html`<${Time} at=${letter.time} />`],
    [t("letters.replayOf"), link(letter.replayOf)],
    [t("letters.replayed"), letter.replayedAt && html`<${Time} at=${letter.replayedAt} /> · ${letter.replayedBy}`],
    [t("field.reason"), letter.replayReason],
    [t("letters.failedAgain"), link(letter.failedAgainAs)],
  ];
  const state = letter.failedAgainAs ? "failedAgain" : letter.replayedAt ? "replayed" : letter.replayable ? "waiting" : "stuck";
  return html`
    <${Answer} tone=${state === "replayed" ? "good" : "warn"} icon="mail-x" sentence=${() => term("letterState", state)} detail=${letter.message}>
      <${ReplayButton} letter=${letter} kind="primary" />
    <//>
    <div class="split">
      <${Content} letter=${letter} />
      <${Card} title=${t("subject.details")}><div class="card-body"><${Facts} facts=${facts} /></div><//>
    </div>`;
}

export function DeadLetterPage({ query: { id = "-" } }) {
  const live = useLive(path`api/dead-letters/${id}`);
  const letter = live.data;
  return html`
    <${PageHead} title=${letter ? term("letterCause", letter.cause) : t("nav.deadLetters")} subtitle=${letter?.topic}
      badges=${letter && html`<${Fate} letter=${letter} />`} back=${[href("dead-letters"), t("nav.deadLetters")]} />
    ${letter ? html`<${Stale} live=${live} /><${Letter} letter=${letter} />` : html`<div class="card"><${Loaded} live=${live} /></div>`}`;
}
