// A run of several mappings lists them. One mapping's result has the details.

import { ApiError, call, path, startRun } from "../lib/api.js";
import { meter } from "../lib/charts.js";
import { fill, h } from "../lib/dom.js";
import { count, countOf, direction, duration, startedBy, when, words } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { region } from "../lib/loading.js";
import { stateOf, toneOf, troubleOf, urgency } from "../lib/results.js";
import {
  button,
  callout,
  card,
  grouped,
  linkButton,
  linkedRow,
  pageHeader,
  stateBadge,
  table,
  toast,
} from "../lib/widgets.js";
import { openRepair } from "./repair.js";
import { resultView } from "./result.js";

/** @param {Table} result */
const noticeCodes = (result) => result.notices.map(({ code }) => code);

/**
 * @param {Run} run
 * @param {Table} result
 */
const standing = (run, result) =>
  result.evidence.finished_at ? stateOf(result, noticeCodes(result)) : run.state;

/** @param {Run} run */
function timing(run) {
  return [
    "Started ",
    when(run.started_at),
    run.milliseconds !== null && ` · took ${duration(run.milliseconds)}`,
    ` · ${startedBy(run.origin)}`,
  ];
}

/**
 * @param {number} run
 * @param {RunProgress} progress
 * @param {boolean} isOperator
 */
function progressView(
  run,
  { rows_read, rows_expected, mappings_done, mappings_total, cancellable },
  isOperator,
) {
  // The expected rows are the engines' guess, so the bar stops short of its end.
  const share = Math.min(
    0.95,
    rows_expected ? (rows_read ?? 0) / rows_expected : mappings_done / mappings_total,
  );
  const cancel = () => call("POST", path`runs/${run}/cancel`).then(() => toast("Cancelling the run."));
  return h(
    "div",
    "card padded progress",
    icon("spinner"),
    h(
      "div",
      "",
      h(
        "strong",
        "",
        rows_read === null ? "Comparing in another process" : `${countOf(rows_read, "row")} read`,
      ),
      mappings_total > 1 &&
        h("span", "faint", `${count(mappings_done)} of ${countOf(mappings_total, "mapping")} done`),
      h(
        "div",
        { role: "progressbar", "aria-label": "Progress", "aria-valuenow": Math.round(100 * share) },
        meter(share),
      ),
    ),
    isOperator && cancellable && button("Cancel run", cancel),
  );
}

/**
 * @param {Run} run
 * @param {Table} result
 */
function resultRow(run, result) {
  const isCompared = result.error === null;
  const trouble = result.evidence.finished_at && troubleOf(result, noticeCodes(result));
  /** @param {number} number */
  const figure = (number) => h("td", `number ${number ? "" : "faint"}`, isCompared ? count(number) : "–");
  return linkedRow(
    h("td", "snug", stateBadge(standing(run, result))),
    h(
      "td",
      "",
      h("a", { class: "row-link", href: path`#/runs/${run.run}/${result.mapping}` }, result.mapping),
      trouble
        ? h("small", "warn", words(trouble))
        : h("small", "route", direction(result.evidence.configuration)),
    ),
    ...[
      result.source_rows,
      result.missing_in_target,
      result.missing_in_source,
      result.changed,
      result.open,
    ].map(figure),
  );
}

/**
 * @param {Run} run
 * @param {Table | undefined} result
 * @param {() => Promise<void>} refresh
 */
function operatorActions(run, result, refresh) {
  const chosen = result ? [result] : run.tables;
  const mappings = chosen.map((each) => each.mapping);
  const open = chosen.reduce((sum, each) => sum + (each.key.length > 0 ? each.open : 0), 0);
  async function recheck() {
    /** @type {{ error: Problem | null, tables: Table[] }} */
    const answer = await call("POST", path`runs/${run.run}/recheck`, { mappings });
    await refresh();
    if (answer.error) throw new ApiError(answer.error);
    const left = answer.tables.reduce((sum, each) => sum + (each.key.length > 0 ? each.open : 0), 0);
    toast(
      `Rechecked: ${count(open - left)} resolved, ${count(left)} still open.`,
      left < open ? "good" : "warn",
    );
  }
  // Only a run of all mappings looks for what has none.
  const leftOut = run.notices.some(({ code }) => code === "TABLE_NOT_MAPPED" || code === "VIEWS_SKIPPED");
  const again = leftOut && chosen.length === run.tables.length ? [] : mappings;
  return [
    open > 0 && result && button("Repair SQL", () => openRepair(run.run, result), { symbol: "code" }),
    run.state !== "running" && button("Run again", () => startRun(again), { symbol: "play" }),
    open > 0 && button("Recheck", recheck, { symbol: "recheck", style: "primary" }),
  ];
}

/**
 * @param {Run} run
 * @param {Table | undefined} result
 * @param {Child} actions
 */
function header(run, result, actions) {
  if (!result) {
    return pageHeader({
      title: `Run ${run.run}`,
      trail: [["Runs", "#/runs"]],
      beside: stateBadge(run.verdict ?? run.state),
      lead: timing(run),
      actions,
    });
  }
  return pageHeader({
    title: result.mapping,
    trail: [
      ["Runs", "#/runs"],
      [`Run ${run.run}`, path`#/runs/${run.run}`],
    ],
    beside: stateBadge(
      run.failed_on && run.tables.length === 1 ? (run.verdict ?? run.state) : standing(run, result),
    ),
    lead: [h("span", "route", direction(result.evidence.configuration)), h("span", "timing", timing(run))],
    actions: [
      linkButton("", path`#/mappings/${result.mapping}`, { symbol: "settings", name: "Settings" }),
      actions,
    ],
  });
}

/**
 * @param {Run} run
 * @param {Visit} visit
 * @param {() => Promise<void>} refresh
 * @param {Child} progress
 */
function runView(run, visit, refresh, progress) {
  const name = visit.path.at(2) ?? (run.tables.length === 1 ? run.tables[0].mapping : undefined);
  const result = run.tables.find((each) => each.mapping === name);
  if (name && !result)
    throw new ApiError({ code: "UNKNOWN_MAPPING", message: `run ${run.run} has no mapping '${name}'` });
  const sorted = run.tables.toSorted(
    (left, right) => urgency(standing(run, right)) - urgency(standing(run, left)) || right.open - left.open,
  );
  const headings = [
    "Verdict",
    "Mapping",
    "#Source rows",
    "#Missing in target",
    "#Missing in source",
    "#Changed",
    "#Open",
  ];
  return [
    header(run, result, visit.isOperator && operatorActions(run, result, refresh)),
    progress,
    run.state === "interrupted" &&
      callout("warn", {
        code: "INTERRUPTED",
        message: "the run was cancelled, or its process ended. What had been compared by then is kept.",
      }),
    // They are about the run as a whole, which a page of one of several mappings is not.
    (!result || run.tables.length === 1) &&
      grouped(run.notices).map((notice) => callout(toneOf(notice, run), notice)),
    result
      ? result.evidence.finished_at && resultView(run.run, result, visit)
      : card(
          "Mappings",
          null,
          table(
            headings,
            sorted.map((each) => resultRow(run, each)),
          ),
        ),
  ];
}

/** @param {Visit} visit */
export function runPage(visit) {
  let reference = visit.path[1];
  // It is drawn apart, so that its ticking does not disturb the rest of the page.
  const progress = h("div", "stack");
  async function load() {
    /** @type {Run} */
    const run = await call("GET", path`runs/${reference}`);
    reference = String(run.run);
    fill(progress, run.progress && progressView(run.run, run.progress, visit.isOperator));
    return { ...run, progress: null };
  }
  /** @type {ReturnType<typeof region>} */
  const page = region({
    load,
    show: (run) => runView(run, visit, page.refresh, progress),
    pause: (run) => (run.state === "running" ? 500 : null),
    signal: visit.signal,
  });
  return page.element;
}
