// The parts of a searchable list: filters that live in the URL, paging, and export.
import { download } from "../lib/api.js";
import { fromLocalInput, toLocalInput } from "../lib/format.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { go, href, route, setQuery } from "../lib/route.js";
import { Button, Icon } from "./basics.js";
import { Field } from "./fields.js";
import { Loaded } from "./loaded.js";
import { Table } from "./table.js";
import { toast } from "./toasts.js";

const TYPING_PAUSE = 250;

/** The filters among the URL's parameters that are set. */
export const pick = (query, names) =>
  Object.fromEntries(names.filter((name) => query[name]).map((name) => [name, query[name]]));

/** An input's props, tied to a filter. The URL follows once typing pauses, and the input follows the URL. */
function useFilter(name, toInput = String, fromInput = (text) => text.trim()) {
  const value = route.value.query[name] ?? "";
  const [text, setText] = useState(toInput(value));
  const timer = useRef();
  useLayoutEffect(() => {
    if (fromInput(text) !== value) setText(toInput(value));
  }, [value]);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);
  function onInput({ target }) {
    setText(target.value);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setQuery({ [name]: fromInput(target.value) }), TYPING_PAUSE);
  }
  return { value: text, onInput };
}

export const SearchBox = ({ label, inputRef, ...rest }) => html`
  <label class="search">
    <${Icon} name="search" />
    <input ref=${inputRef} type="search" autocomplete="off" aria-label=${label} placeholder=${label} ...${rest} />
  </label>`;

const AnyFilter = ({ label }) => html`<${SearchBox} label=${label} ...${useFilter("q")} />`;
export const TextFilter = (props) => html`<${Field} ...${props} ...${useFilter(props.name)} />`;
export const TimeFilter = ({ name }) => html`
  <${Field} name=${name} type="datetime-local" max="9999-12-31T23:59"
    ...${useFilter(name, toLocalInput, fromLocalInput)} />`;

export const ChoiceFilter = ({ name, options, unset = t("filter.any") }) => html`
  <${Field} name=${name} options=${[["", unset], ...options]} value=${route.value.query[name] ?? ""}
    onChange=${({ target }) => setQuery({ [name]: target.value })} />`;

/** Any number of `options`, each `{value, label, tone}`, kept as a comma list. */
export function ChipFilter({ name, options }) {
  const chosen = route.value.query[name]?.split(",") ?? [];
  const toggle = (value) => (chosen.includes(value) ? chosen.filter((other) => other !== value) : [...chosen, value]);
  return html`
    <div class="row chips" role="group" aria-label=${t(`field.${name}`)}>
      ${options.map(
        ({ value, label, tone }) => html`
          <button type="button" class="chip" data-tone=${tone} aria-pressed=${chosen.includes(value)}
            onClick=${() => setQuery({ [name]: toggle(value).join(",") })}><span class="dot" />${label}</button>`,
      )}
    </div>`;
}

/** The search box and `chips` always show; the children, which are the filters named in `more`, fold away. */
export function Filters({ label, filters, chips, more, children }) {
  const inUse = more.filter((name) => filters[name]).length;
  const [open, setOpen] = useState(inUse > 0);
  return html`
    <div class="filters" role="search" aria-label=${t("filter.title")}>
      <div class="row">
        <${AnyFilter} label=${label} />
        <${Button} icon="sliders-horizontal" aria-expanded=${open} onClick=${() => setOpen(!open)}>
          ${t("filter.more")}${inUse > 0 && html`<span class="badge square" data-tone="active">${inUse}</span>`}
        <//>
        ${Object.keys(filters).length > 0 && html`
          <a class="button quiet" href=${href(route.value.page)}>${t("filter.clear")}</a>`}
      </div>
      ${open && html`<div class="fields">${children}</div>`}
      ${chips}
    </div>`;
}

/** Each page is a step in the browser's history, so Back returns to the one before. */
function Pager({ page }) {
  const { page: name, query } = route.value;
  if (!page.next && !query.cursor) return null;
  const turn = (cursor) => () => {
    go(href(name, { ...query, cursor }));
    scrollTo(0, 0);
  };
  return html`
    <nav class="card-foot row" aria-label=${t("pager.title")}>
      <span class="faint small">${t("pager.shown", { count: page.items.length })}</span>
      <${Button} kind="slim push" disabled=${!query.cursor} onClick=${turn("")}>${t("pager.newest")}<//>
      <${Button} kind="slim" disabled=${!page.next} onClick=${turn(page.next)}>
        ${t("pager.older")}<${Icon} name="chevron-right" />
      <//>
    </nav>`;
}

/** One page of a search as a table. The children show when it finds nothing. */
export const Results = ({ live, children, hrefOf, keyOf = hrefOf, ...table }) => html`
  <div class="results" aria-busy=${live.loading}>
    <${Loaded} live=${live}>
      ${(page) => html`
        ${page.items.length
            ? html`
              <${Table} rows=${page.items} hrefOf=${hrefOf} keyOf=${keyOf} ...${table} />`
            : children}
        <${Pager} page=${page} />`}
    <//>
  </div>`;

export function Export({ path, name }) {
  const [busy, setBusy] = useState(false);
  async function save() {
    setBusy(true);
    await download(path, name).catch((error) => toast(error.message, "bad"));
    setBusy(false);
  }
  return html`<${Button} icon="download" disabled=${busy} onClick=${save}>${t("list.export")}<//>`;
}
