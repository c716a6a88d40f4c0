// What the pages of one task and of one order have in common: what it waits for, its actions, and its timeline.
import { post } from "../lib/api.js";
import { useNow } from "../lib/clock.js";
import { duration, elapsed, moment } from "../lib/format.js";
import { html } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { useGrowingList } from "../lib/live.js";
import { mayOperate } from "../lib/session.js";
import { Button, Card, Emblem, Json, Time } from "./basics.js";
import { Dialog } from "./dialog.js";
import { Signature } from "./fields.js";
import { Loaded } from "./loaded.js";
import { toast } from "./toasts.js";

/** A deadline inside a sentence, such as "03:12:40 (in 25 s)". */
export function deadline(until, now) {
  if (!until) return t("time.now");
  const left = Date.parse(until) - now;
  return t(left > 0 ? "time.ahead" : "time.due", { time: moment(until), left: duration(left + 999) });
}

/** `sentence(now)` says what is awaited, until when, and what happens then; `detail` is another system's own words. */
export const Answer = ({ tone, icon, heading, sentence, detail, warning, children }) => html`
  <section class="card answer" data-tone=${tone} aria-label=${t("subject.now")}>
    <${Emblem} icon=${icon} tone=${tone} />
    <div class="answer-text">
      ${heading}
      <p class="sentence">${sentence(useNow())}</p>
      ${detail && html`<p class="quote">${detail}</p>`}
      ${warning && html`<p class="toned" data-tone="warn"><strong>${warning}</strong></p>`}
    </div>
    <div class="row">${children}</div>
  </section>`;

/** One button for each of `legal`, in the order of `icons`. `words` is the prefix of their texts. */
export const ActionButtons = ({ words, icons, legal = [], primary, onChoose }) =>
  mayOperate() &&
  Object.entries(icons)
    .filter(([action]) => legal.includes(action))
    .map(
      ([action, icon]) => html`
        <${Button} key=${action} kind=${action === primary ? "primary" : ""} icon=${icon}
          onClick=${() => onChoose(action)}>
          ${t(`${words}.${action}`)}
        <//>`,
    );

/** Says what an action will do to `subject`, asks why, and posts it to `path`. */
export function ActionDialog({ words, subject, path, body, danger, children }) {
  async function act(values, requestId) {
    await post(path, { ...body, ...values, requestId });
    toast(t(`${words}.done`));
  }
  return html`
    <${Dialog} title=${t(`${words}.title`)} text=${subject} submit=${t(`${words}.title`)} danger=${danger}
      onSubmit=${act}>
      <p>${t(`${words}.text`)}</p>
      ${children}
      <${Signature} focus=${!children} />
    <//>`;
}

const Gap = ({ ms }) => ms > 0 && html`<span class="faint small figure">+${elapsed(ms)}</span>`;

/** Newest first. `entries` come oldest first, each `{key, at, tone, title, badges, actor, body, payload}`. */
const Entries = ({ entries }) => html`
  <ol class="timeline card-body">
    ${entries
      .map(
        ({ key, at, tone, title, badges, actor, body, payload }, index) => html`
          <li key=${key} data-tone=${tone}>
            <div class="when">
              <${Time} at=${at} /><${Gap} ms=${Date.parse(at) - Date.parse(entries[index - 1]?.at)} />
            </div>
            <div class="what">
              <div class="row"><strong>${title}</strong>${badges}<span class="faint small push">${actor}</span></div>
              ${body}
              ${payload && html`
                <details><summary>${t("subject.payload")}</summary><${Json} value=${payload} /></details>`}
            </div>
          </li>`,
      )
      .reverse()}
  </ol>`;

/** The whole history of the task or order at `address`. Give it a `key` that changes when the subject does. */
export function Timeline({ address, entry }) {
  const history = useGrowingList(`${address}/history`);
  return html`
    <${Card} title=${t("subject.timeline")}>
      <${Loaded} live=${history}>${(items) => html`<${Entries} entries=${items.map(entry)} />`}<//>
    <//>`;
}
