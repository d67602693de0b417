import { call, path, startRun } from "../lib/api.js";
import { columnChart } from "../lib/charts.js";
import { fill, h } from "../lib/dom.js";
import { count, countOf, exactTime, sentence } from "../lib/format.js";
import { toneOf } from "../lib/results.js";
import { briefChange } from "../lib/values.js";
import { button, callout, card, emptyState, grouped, tiles } from "../lib/widgets.js";
import { mismatchList } from "./mismatches.js";

const CAUSES_SHOWN = 4;
const TRIM_PROFILE = "exact-v1-trim-ws";

/**
 * @param {Problem} notice
 * @param {Table} result
 * @param {boolean} isOperator
 */
function noticeView(notice, result, isOperator) {
  const { mapping } = result;
  async function trimKeys() {
    await call("PATCH", path`mappings/${mapping}`, { key_identity_profile: TRIM_PROFILE });
    await startRun([mapping]);
  }
  const canTrim =
    isOperator && notice.code === "KEY_FORMAT_MISMATCH" && notice.message.includes(TRIM_PROFILE);
  return callout(
    toneOf(notice, result),
    notice,
    canTrim && button("Ignore key spaces and run again", trimKeys, { style: "small" }),
  );
}

/** @param {Cause} cause */
function causeView({ column, description, count: rows, setting, example }) {
  return h(
    "li",
    "",
    h(
      "div",
      "",
      h("span", "", column && h("code", "strong", column), column ? description : sentence(description)),
      h("span", "number", countOf(rows, "row")),
    ),
    ("source" in example || setting) &&
      h(
        "small",
        "",
        "source" in example && briefChange(example),
        setting && h("code", { class: "setting", title: "The setting that would accept this" }, setting),
      ),
  );
}

/** @param {Cause[]} causes */
function causesCard(causes) {
  const items = causes.toSorted((left, right) => right.count - left.count).map(causeView);
  const list = h("ul", { class: "causes", tabindex: -1 }, items.slice(0, CAUSES_SHOWN));
  const more = button(
    `Show all ${items.length}`,
    () => {
      fill(list, items);
      list.focus();
      more.remove();
    },
    { style: "small quiet" },
  );
  return card("Causes", items.length > CAUSES_SHOWN && more, list);
}

/** @param {Table} result */
function evidenceView({ evidence, key, key_identity, strategy, consistency }) {
  const facts = [
    ["Source", evidence.source_location],
    ["Target", evidence.target_location],
    ["Key", key.join(", ") || "none"],
    ["Key identity", key_identity],
    ["Strategy", strategy],
    ["Consistency", consistency],
    ["Source hash sum", evidence.source_hash_sum],
    ["Target hash sum", evidence.target_hash_sum],
    ["Finished", exactTime(evidence.finished_at ?? "")],
  ];
  return h(
    "details",
    "card",
    h("summary", "", "How it was compared"),
    h(
      "div",
      "halves padded",
      h(
        "dl",
        "facts",
        facts.map(([label, fact]) => [h("dt", "", label), h("dd", "", h("code", "", fact))]),
      ),
      h("pre", { class: "code", tabindex: 0 }, JSON.stringify(evidence.configuration, null, 2)),
    ),
  );
}

/** @param {Table} result */
function figures(result) {
  /** @type {[string, number][]} */
  const occasional = [
    ["Unsettled", result.unsettled],
    ["Duplicate keys", result.duplicate_keys],
    ["In flight", result.in_flight],
    ["Within tolerance", result.within_tolerance],
  ];
  /** @type {[string, number][]} */
  const counted = [
    ["Source rows", result.source_rows],
    ["Target rows", result.target_rows],
    ["Missing in target", result.missing_in_target],
    ["Missing in source", result.missing_in_source],
    ["Changed", result.changed],
    ...occasional.filter(([, number]) => number > 0),
  ];
  return tiles([
    ...counted.map(
      ([label, number]) =>
        /** @type {Parameters<typeof tiles>[0][0]} */ ([label, count(number), number === 0 && "plain"]),
    ),
    [
      "Open",
      [count(result.open), result.resolved > 0 && h("small", "", `${count(result.resolved)} resolved`)],
      result.open > 0 ? "bad" : "good",
    ],
  ]);
}

/**
 * @param {number} run
 * @param {Table} result
 * @param {Visit} visit
 * @returns {Child}
 */
function findings(run, result, visit) {
  if (result.verdict === "match") {
    const rows = countOf(result.source_rows, "row");
    return h(
      "div",
      "card good",
      result.partial
        ? emptyState("check", "The rows that were read agree", "Only a full run proves the whole table.")
        : emptyState(
            "check",
            "The tables agree",
            `Both sides hold the same ${rows}, under this mapping's rules.`,
          ),
    );
  }
  if (result.open + result.resolved === 0) return null;
  const list = mismatchList(run, result, visit);
  return [
    h(
      "div",
      "insights",
      result.causes.length > 0 && causesCard(result.causes),
      result.changed > 0 &&
        card("Changed rows by column", null, columnChart(result.columns_changed, list.showColumn)),
    ),
    list.element,
  ];
}

/**
 * One mapping's finished result.
 * @param {number} run
 * @param {Table} result
 * @param {Visit} visit
 */
export function resultView(run, result, visit) {
  if (result.error) return [callout("bad", result.error), evidenceView(result)];
  return [
    figures(result),
    grouped(result.notices).map((notice) => noticeView(notice, result, visit.isOperator)),
    findings(run, result, visit),
    evidenceView(result),
  ];
}
