// Replaying dead letters, and what came of it.
import { post } from "../lib/api.js";
import { html, useRef, useState } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { href } from "../lib/route.js";
import { mayOperate } from "../lib/session.js";
import { Badge, Button } from "../ui/basics.js";
import { Dialog, openDialog } from "../ui/dialog.js";
import { Signature } from "../ui/fields.js";
import { Progress } from "../ui/loaded.js";
import { toast } from "../ui/toasts.js";

export const letterHref = ({ id }) => href("dead-letter", { id });
const canReplay = (letter) => mayOperate() && letter.replayable && !letter.replayedAt;

/** `which` is `{ids}` or `{all, cause}`. `before` keeps letters that fail again out of later rounds. */
export function ReplayDialog({ which, count, subject }) {
  const [done, setDone] = useState();
  const progress = useRef({ replayed: 0 });
  async function replay(signature) {
    for (let more = true; more;) {
      setDone(progress.current.replayed);
      const { data } = await post("api/dead-letters/replay", {
        ...which,
        ...signature,
        before: progress.current.before,
      });
      progress.current = { before: data.before, replayed: progress.current.replayed + data.replayed };
      more = data.more;
    }
    toast(t("letters.replayedCount", { count: progress.current.replayed }));
  }
  return html`
    <${Dialog} title=${t("letters.replayTitle", { count })} text=${subject}
      submit=${t("letters.replayTitle", { count })} onSubmit=${replay}>
      <p>${t("letters.replayText")}</p>
      <${Signature} />
      ${which.all && done !== undefined && html`<${Progress} label=${t("bulk.running")} done=${done} total=${count} />`}
    <//>`;
}

export const ReplayButton = ({ letter, kind }) =>
  canReplay(letter) && html`
    <${Button} kind=${kind} icon="rotate-cw"
      onClick=${() => openDialog(ReplayDialog, { which: { ids: [letter.id] }, count: 1, subject: letter.letterId })}>
      ${t("letters.replay")}
    <//>`;

export function Fate({ letter }) {
  if (letter.failedAgainAs) return html`<${Badge} tone="warn">${t("letters.failedAgain")}<//>`;
  return letter.replayedAt && html`<${Badge} tone="good">${t("letters.replayed")}<//>`;
}
