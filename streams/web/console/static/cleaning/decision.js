// Why an order went to whom.
import { html } from "../lib/html.js";
import { t, term } from "../lib/i18n.js";
import { Table } from "../ui/table.js";

/** The decision in a line, made of its codes so that it reads in either language. */
export function why(decision) {
  if (!decision.chosen) return t("decision.nobody");
  return t("decision.line", {
    path: term("path", decision.path, { cleaner: decision.chosen.cleanerId }),
    grounds: grounds(decision),
  });
}

/** Under the default strategy, the first thing that sets the chosen cleaner ahead of the runner-up. */
function grounds({ strategy, chosen, runnersUp: [rival], path }) {
  if (strategy !== "best_placed") return term("strategy", strategy, {}, t("decision.byStrategy", { strategy }));
  if (!rival) return t("decision.alone");
  const differences = [
    [chosen.status !== rival.status, "decision.idle"],
    [path === "INTERRUPT_AND_DISPATCH" && chosen.currentPriority > rival.currentPriority, "decision.lessAtStake"],
    [chosen.areaId.length > rival.areaId.length, "decision.nearer"],
    [chosen.load < rival.load, "decision.fewer"],
    [chosen.batteryLevel > rival.batteryLevel, "decision.charged"],
    [true, "decision.ahead"],
  ];
  return t(differences.find(([differs]) => differs)[1], { rival: rival.cleanerId });
}

const columns = () => [
  {
    title: t("decision.candidate"),
    cell: ({ cleanerId, won }) => (won ? html`<strong>${cleanerId} ✓</strong>` : cleanerId),
  },
  {
    title: t("field.status"),
    cell: ({ status, currentPriority }) => `${term("cleanerStatus", status)} ${currentPriority ?? ""}`,
  },
  { title: t("field.areaId"), cell: ({ areaId }) => areaId },
  { title: t("decision.load"), cell: ({ load }) => load, kind: "end" },
  { title: t("board.battery"), cell: ({ batteryLevel }) => `${batteryLevel}%`, kind: "end" },
];

export function Decision({ decision }) {
  const candidates = [...(decision.chosen ? [{ ...decision.chosen, won: true }] : []), ...decision.runnersUp];
  return html`
    <p class="soft" title=${decision.reason}>${why(decision)}</p>
    ${candidates.length > 1 && html`
      <div class="card inset">
        <${Table} label=${t("decision.candidate")} columns=${columns()} rows=${candidates}
          keyOf=${({ cleanerId }) => cleanerId} />
      </div>`}`;
}
