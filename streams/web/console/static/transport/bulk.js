// Retries or cancels every task that a filter finds: first a dry run, then the real one, each with its progress.
import { ApiError, get, post } from "../lib/api.js";
import { html, useEffect, useRef, useState } from "../lib/html.js";
import { t, term } from "../lib/i18n.js";
import { queryString } from "../lib/route.js";
import { mayOperate } from "../lib/session.js";
import { Button, Notice } from "../ui/basics.js";
import { Dialog, openDialog } from "../ui/dialog.js";
import { Signature } from "../ui/fields.js";
import { Progress } from "../ui/loaded.js";
import { ACTION_ICONS, TASKS, UNFINISHED } from "./states.js";

const BATCH = 200;
const MAX_TASKS = 20_000;
const REASONS_SHOWN = 5;

/** All ids are found before any task changes, so that tasks which come to match later are left alone. */
async function findIds(filters, isOpen) {
  const ids = [];
  let cursor;
  do {
    const page = await get(TASKS + queryString({ status: UNFINISHED.join(","), ...filters, cursor, limit: 1000 }));
    ids.push(...page.items.map(({ taskId }) => taskId));
    if (ids.length > MAX_TASKS) throw new ApiError(400, t("bulk.tooMany", { count: MAX_TASKS }));
    cursor = page.next;
  } while (cursor && isOpen());
  return ids;
}

/** Goes on from where `run.results` ends, so that it can be called again after a failure. */
async function send(action, run, body, isOpen, report) {
  let { results } = run;
  while (results.length < run.ids.length && isOpen()) {
    const taskIds = run.ids.slice(results.length, results.length + BATCH);
    const { data: batch } = await post(`${TASKS}/bulk/${action}`, { ...body, taskIds });
    const unsettled = batch.find(({ code }) => code === 429 || code >= 500);
    if (unsettled) throw new ApiError(unsettled.code, unsettled.msg);
    results = [...results, ...batch];
    report({ ...run, results });
  }
}

const passed = ({ results }) => results.filter(({ code }) => code === 0);
const isDone = (run) => Boolean(run) && run.results.length === run.ids.length;

/** The tasks that were left out, grouped by why. */
function LeftOut({ results }) {
  const counts = new Map();
  for (const { taskId, msg } of results.filter(({ code }) => code !== 0)) {
    const why = msg.replace(taskId, "…");
    counts.set(why, (counts.get(why) ?? 0) + 1);
  }
  const reasons = [...counts].sort(([, one], [, other]) => other - one).slice(0, REASONS_SHOWN);
  return (
    counts.size > 0 && html`
      <${Notice} tone="warn" title=${t("bulk.leftOut", { count: results.length - passed({ results }).length })}>
        <ul class="small">${reasons.map(([why, count]) => html`<li>${count} × ${why}</li>`)}</ul>
      <//>`
  );
}

function BulkDialog({ action, filters }) {
  const [trial, setTrial] = useState();
  const [run, setRun] = useState();
  const [error, setError] = useState();
  const open = useRef(true);
  const isOpen = () => open.current;
  useEffect(() => {
    findIds(filters, isOpen)
      .then((ids) => {
        setTrial({ ids, results: [] });
        return send(action, { ids, results: [] }, { dryRun: true }, isOpen, setTrial);
      })
      .catch(setError);
    return () => (open.current = false);
  }, []);

  const ids = isDone(trial) ? passed(trial).map(({ taskId }) => taskId) : [];
  async function start(signature, requestId) {
    const started = run ?? { ids, results: [] };
    setRun(started);
    await send(action, started, { ...signature, requestId }, isOpen, setRun);
    return false;
  }

  const described = Object.entries(filters).map(([name, value]) => `${t(`field.${name}`)}: ${term("cause", value)}`);
  const [shown, words] = run ? [run, "done"] : [trial, "would"];
  return html`
    <${Dialog} title=${t(`bulk.${action}.title`)} text=${described.join(" · ")}
      danger=${action === "cancel"}
      submit=${ids.length > 0 && !isDone(run) && t(`bulk.${action}.submit`, { count: ids.length })} onSubmit=${start}>
      <div class="stack" aria-live="polite">
        ${error && html`<${Notice} tone="bad">${error.message}<//>`}
        ${!error && !isDone(shown) && html`
          <${Progress} label=${run ? t("bulk.running") : t("bulk.checking")} done=${shown?.results.length}
            total=${shown?.ids.length} />`}
        ${isDone(shown) && html`
          <${Notice} tone=${run ? "good" : "active"}>
            ${t(`bulk.${action}.${words}`, { count: passed(shown).length })}
          <//>
          <${LeftOut} results=${shown.results} />`}
      </div>
      ${ids.length > 0 && !isDone(run) && html`<${Signature} />`}
    <//>`;
}

export const BulkButtons = ({ filters, kind, actions = ["retry", "cancel"] }) =>
  mayOperate() &&
  actions.map(
    (action) => html`
      <${Button} kind=${kind} icon=${ACTION_ICONS[action]} onClick=${() => openDialog(BulkDialog, { action, filters })}>
        ${t(`bulk.${action}.open`)}
      <//>`,
  );
