// Modal forms. They live outside the page, so that nothing the page does can take away what was typed.
import { newRequestId } from "../lib/api.js";
import { html, useId, useLayoutEffect, useRef, useState } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { route } from "../lib/route.js";
import { Store, useStore } from "../lib/store.js";
import { Button, Notice } from "./basics.js";

const opened = new Store(null);
export const openDialog = (Content, props) => opened.set(html`<${Content} key=${{}} ...${props} />`);
export const DialogHost = () => useStore(opened);
route.subscribe(() => opened.set(null));

/**
 * `onSubmit(values, requestId)` does the work; the dialog then closes, unless it resolves to `false`. The request id
 * is the dialog's own, so pressing the button again cannot act twice. With no `submit` label there
 * is only a button that closes.
 */
export function Dialog({ title, text, submit, danger, broad, onSubmit, children }) {
  const [dialog, requestId, id] = [useRef(), useRef(newRequestId()), useId()];
  const [{ busy, error }, setState] = useState({});
  useLayoutEffect(() => dialog.current.showModal(), []);

  async function send(event) {
    event.preventDefault();
    if (busy || !submit) return;
    const values = Object.fromEntries([...new FormData(event.target)].map(([name, value]) => [name, value.trim()]));
    setState({ busy: true });
    try {
      if ((await onSubmit(values, requestId.current)) !== false) dialog.current?.close();
      setState({});
    } catch (failure) {
      setState({ error: failure });
    }
  }

  return html`
    <dialog ref=${dialog} class=${broad && "broad"} aria-labelledby=${id} onClose=${() => opened.set(null)}>
      <form onSubmit=${send}>
        <header><h2 id=${id}>${title}</h2>${text && html`<p class="soft">${text}</p>`}</header>
        <div class="dialog-body stack">${children}</div>
        ${error && html`
          <${Notice} tone="bad" role="alert">${error.outcomeUnknown ? t("error.outcomeUnknown") : error.message}<//>`}
        <footer>
          <${Button} onClick=${() => dialog.current.close()}>${t("dialog.close")}<//>
          ${submit && html`
            <${Button} type="submit" kind=${danger ? "danger" : "primary"} aria-disabled=${busy}>${submit}<//>`}
        </footer>
      </form>
    </dialog>`;
}
