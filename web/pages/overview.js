import { call, download, path, startRun } from "../lib/api.js";
import { trend } from "../lib/charts.js";
import { fill, h } from "../lib/dom.js";
import { count, countOf, direction, when, words } from "../lib/format.js";
import { textInput } from "../lib/forms.js";
import { icon } from "../lib/icons.js";
import { region } from "../lib/loading.js";
import { stateOf, troubleOf, urgency } from "../lib/results.js";
import {
  button,
  callout,
  card,
  emptyState,
  linkButton,
  linkedRow,
  pageHeader,
  stateBadge,
  table,
  tiles,
} from "../lib/widgets.js";

/** @param {Mapping} mapping */
const standing = ({ history: [last] }) => (last ? stateOf(last, last.notice_codes) : "never");

/** @param {Mapping} mapping */
const openIn = (mapping) => mapping.history[0]?.open ?? 0;

/**
 * @param {Mapping} mapping
 * @param {boolean} isOperator
 */
function mappingRow(mapping, isOperator) {
  const { name, running, history } = mapping;
  const last = history.at(0);
  const trouble = last && troubleOf(last, last.notice_codes);
  const run = last?.run ?? running;
  const settings = path`#/mappings/${name}`;
  return linkedRow(
    h("td", "snug", stateBadge(standing(mapping))),
    h(
      "td",
      "",
      h("a", { class: "row-link", href: run ? path`#/runs/${run}/${name}` : settings }, name),
      trouble
        ? h("small", { class: "warn", title: last.error?.message }, words(trouble))
        : h("small", "route", direction(mapping.mapping)),
    ),
    h("td", `number ${openIn(mapping) ? "strong" : "faint"}`, last && !last.error ? count(last.open) : "–"),
    h("td", "snug", h("a", { href: path`#/runs?mapping=${name}`, tabindex: -1 }, trend(history))),
    h(
      "td",
      "snug",
      running
        ? h("a", { class: "running", href: path`#/runs/${running}/${name}` }, icon("spinner"), "Running")
        : last
          ? when(last.finished_at)
          : "–",
      h("small", "", mapping.next_run_at ? ["next ", when(mapping.next_run_at)] : "no schedule"),
    ),
    h(
      "td",
      "snug",
      h(
        "div",
        "actions tight",
        isOperator &&
          button("", () => startRun([name]), {
            symbol: "play",
            style: "quiet",
            name: `Run ${name}`,
            disabled: running !== null,
          }),
        linkButton("", settings, { symbol: "settings", style: "quiet", name: `Settings of ${name}` }),
      ),
    ),
  );
}

/**
 * @param {Mapping[]} mappings
 * @param {HTMLInputElement} search
 * @param {boolean} isOperator
 */
function mappingList(mappings, search, isOperator) {
  const sorted = mappings.toSorted(
    (left, right) =>
      urgency(standing(right)) - urgency(standing(left)) ||
      openIn(right) - openIn(left) ||
      left.name.localeCompare(right.name),
  );
  const list = h("div");
  const draw = () => {
    const wanted = search.value.trim().toLowerCase();
    const rows = sorted
      .filter((each) => `${each.name} ${direction(each.mapping)}`.toLowerCase().includes(wanted))
      .map((each) => mappingRow(each, isOperator));
    fill(
      list,
      rows.length > 0
        ? table(["Verdict", "Mapping", "#Open", "Last 30 runs", "Last run", ""], rows)
        : emptyState("info", "No mapping fits", "Try another part of a name."),
    );
  };
  search.oninput = draw;
  draw();
  const exporter = button("Export", () => download("contract?format=yaml", "mappings.yaml"), {
    symbol: "download",
    style: "small",
  });
  return card("Mappings", [search, exporter], list);
}

/** @param {boolean} isOperator */
function welcome(isOperator) {
  return [
    pageHeader({ title: "Overview" }),
    h(
      "div",
      "card",
      emptyState(
        "overview",
        "No mappings yet",
        isOperator
          ? "A mapping pairs a table with its copy. Choose two databases, and Lockstep proposes one for each table."
          : "A mapping pairs a table with its copy. An operator can add some.",
        isOperator && linkButton("Add mappings", "#/new", { symbol: "plus", style: "primary" }),
      ),
    ),
  ];
}

/** @typedef {{ mappings: Mapping[], failed_gate_run?: number }} Listing */

/** @param {number} run */
const failedGate = (run) =>
  callout(
    "bad",
    { code: "RUN_FAILED_ON_A_NOTICE", message: `Run ${run} is a mismatch, whatever its mappings say.` },
    linkButton("See why", path`#/runs/${run}`, { style: "small" }),
  );

/**
 * @param {Listing} listing
 * @param {HTMLInputElement} search
 * @param {boolean} isOperator
 */
function overview({ mappings, failed_gate_run }, search, isOperator) {
  /** @param {string[]} states */
  const having = (...states) => mappings.filter((mapping) => states.includes(standing(mapping))).length;
  const [differing, broken, matching] = [
    having("mismatch"),
    having("failed", "refused"),
    having("match", "partial"),
  ];
  const all = countOf(mappings.length, "mapping");
  const troubled = differing + broken;
  return [
    pageHeader({
      title: "Overview",
      lead:
        troubled > 0
          ? `${count(troubled)} of ${all} ${troubled === 1 ? "needs" : "need"} attention.`
          : `${count(matching)} of ${all} matched when last compared.`,
      actions: isOperator && [
        linkButton("Add mappings", "#/new", { symbol: "plus" }),
        button("Run all", () => startRun([]), { symbol: "play", style: "primary" }),
      ],
    }),
    failed_gate_run !== undefined && failedGate(failed_gate_run),
    tiles([
      ["Differ", count(differing), differing > 0 && "bad"],
      ["Not compared", count(broken + having("never")), broken > 0 && "warn"],
      ["Match", count(matching), matching > 0 && "good"],
      ["Open mismatches", count(mappings.reduce((sum, mapping) => sum + openIn(mapping), 0))],
    ]),
    mappingList(mappings, search, isOperator),
  ];
}

/** @param {Visit} visit */
export function overviewPage({ signal, isOperator }) {
  const search = textInput("", {
    type: "search",
    class: "small",
    placeholder: "Filter",
    "aria-label": "Filter the mappings",
  });
  return region({
    /** @type {() => Promise<Listing>} */
    load: () => call("GET", "mappings"),
    show: (listing) =>
      listing.mappings.length > 0 ? overview(listing, search, isOperator) : welcome(isOperator),
    pause: ({ mappings }) => (mappings.some((mapping) => mapping.running) ? 1500 : 5000),
    signal,
  }).element;
}
