// Starts the console: finds out who is there, then shows the sign-in form or the page that the URL names.
import { token } from "./lib/api.js";
import { html, render, useLayoutEffect } from "./lib/html.js";
import { language } from "./lib/i18n.js";
import { useLive } from "./lib/live.js";
import { route } from "./lib/route.js";
import { viewer } from "./lib/session.js";
import { useStore } from "./lib/store.js";
import { BoardPage } from "./pages/board.js";
import { DeadLetterPage } from "./pages/dead-letter.js";
import { DeadLettersPage } from "./pages/dead-letters.js";
import { IncidentsPage } from "./pages/incidents.js";
import { OrderPage } from "./pages/order.js";
import { OrdersPage } from "./pages/orders.js";
import { OverviewPage } from "./pages/overview.js";
import { SignInPage } from "./pages/sign-in.js";
import { SystemPage } from "./pages/system.js";
import { TaskPage } from "./pages/task.js";
import { TasksPage } from "./pages/tasks.js";
import { Loaded } from "./ui/loaded.js";
import { Shell } from "./ui/shell.js";

const RARELY = 10_000;

// Each page, the menu entry that it is under, and the parameters that name its subject.
const PAGES = new Map([
  ["", [OverviewPage, ""]],
  ["tasks", [TasksPage, "tasks"]],
  ["task", [TaskPage, "tasks", "taskId"]],
  ["board", [BoardPage, "board"]],
  ["orders", [OrdersPage, "orders"]],
  ["order", [OrderPage, "orders", "siteId", "orderId"]],
  ["incidents", [IncidentsPage, "incidents"]],
  ["dead-letters", [DeadLettersPage, "dead-letters"]],
  ["dead-letter", [DeadLetterPage, "dead-letters", "id"]],
  ["system", [SystemPage, "system"]],
]);

function Pages() {
  const { page, query } = useStore(route);
  const [Page, section, ...subject] = PAGES.get(page) ?? PAGES.get("");
  const place = JSON.stringify([page, ...subject.map((name) => query[name])]);
  return html`<${Shell} section=${section} place=${place}><${Page} key=${place} query=${query} /><//>`;
}

function Gate() {
  const whoami = useLive("api/whoami", RARELY);
  if (!whoami.data) return html`<main class="sign-in"><${Loaded} live=${whoami} /></main>`;
  viewer.set(whoami.data);
  return whoami.data.rights.includes("read") ? html`<${Pages} />` : html`<${SignInPage} />`;
}

function Console() {
  const lang = useStore(language);
  useLayoutEffect(() => {
    document.documentElement.lang = { en: "en", zh: "zh-CN" }[lang];
  }, [lang]);
  return html`<${Gate} key=${useStore(token)} />`;
}

render(html`<${Console} />`, document.getElementById("console"));
