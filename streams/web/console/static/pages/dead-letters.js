// The list of records that could not be processed.
import { Fate, letterHref, ReplayButton, ReplayDialog } from "../letters/replay.js";
import { number } from "../lib/format.js";
import { html } from "../lib/html.js";
import { t, term } from "../lib/i18n.js";
import { useLive } from "../lib/live.js";
import { queryString, setQuery } from "../lib/route.js";
import { mayOperate } from "../lib/session.js";
import { Button, Clip, PageHead, Segments, Time } from "../ui/basics.js";
import { openDialog } from "../ui/dialog.js";
import { Blank } from "../ui/loaded.js";
import { Results } from "../ui/search.js";

const columns = () => [
  {
    title: t("field.cause"),
    cell: (letter) => html`
      <a class="clip" href=${letterHref(letter)}>${term("letterCause", letter.cause)}</a>
      <${Clip} kind="faint small" text=${letter.topic} />`,
  },
  {
    title: t("field.message"),
    cell: ({ message }) => html`<span class="two-lines" title=${message}>${message}</span>`,
    kind: "prose soft",
  },
  { title: t("letters.time"), cell: ({ time }) => html`<${Time} at=${time} />`, kind: "soft" },
  {
    title: t("letters.action"),
    cell: (letter) => html`<${Fate} letter=${letter} /><${ReplayButton} letter=${letter} kind="slim" />`,
    kind: "end",
  },
];

export function DeadLettersPage({ query: { replayed = "false", cause, cursor } }) {
  const waiting = replayed === "false";
  const live = useLive(`api/dead-letters${queryString({ replayed, cause, cursor })}`);
  const causes = useLive("api/dead-letters/causes").data?.items ?? [];
  const count = causes.filter((group) => !cause || group.cause === cause).reduce((sum, group) => sum + group.count, 0);
  const replayAll = () =>
    openDialog(ReplayDialog, { which: { all: true, cause }, count, subject: cause && term("letterCause", cause) });
  const chip = (value, label, size) => html`
    <button type="button" class="chip" key=${value} aria-pressed=${value === (cause ?? "")}
      onClick=${() => setQuery({ cause: value })}>
      ${label}${size && html` <strong>${number(size)}</strong>`}
    </button>`;
  return html`
    <${PageHead} title=${t("nav.deadLetters")} subtitle=${t("letters.subtitle")}>
      <${Segments} label=${t("field.status")} value=${replayed}
        onChange=${(chosen) => setQuery({ replayed: chosen, cause: "" })}
        options=${[["false", t("letters.waiting")], ["true", t("letters.replayed")]]} />
      ${waiting && count > 0 && mayOperate() && html`
        <${Button} kind="primary" icon="rotate-cw" onClick=${replayAll}>${t("letters.replayAll", { count })}<//>`}
    <//>
    ${waiting && causes.length > 0 && html`
      <div class="row chips" role="group" aria-label=${t("field.cause")}>
        ${chip("", t("filter.any"))}
        ${causes.map((group) => chip(group.cause, term("letterCause", group.cause), group.count))}
      </div>`}
    <div class="card">
      <${Results} live=${live} label=${t("nav.deadLetters")} columns=${columns()} hrefOf=${letterHref}>
        ${waiting
            ? html`
              <${Blank} icon="circle-check" tone="good" title=${t("letters.none")} text=${t("letters.noneText")} />`
            : html`<${Blank} icon="mail-x" title=${t("letters.noneReplayed")} />`}
      <//>
    </div>`;
}
