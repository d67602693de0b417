import { call, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { place } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { region } from "../lib/loading.js";
import { comparedValue, lookalikes, shownKey, shownValue } from "../lib/values.js";
import { badge, emptyState, openDialog, table } from "../lib/widgets.js";

/** @type {Side[]} */
const SIDES = ["source", "target"];

/** @type {Record<RowView["status"], [Tone, string]>} */
const STATUSES = {
  changed: ["bad", "Changed"],
  missing_in_target: ["bad", "Missing in target"],
  missing_in_source: ["bad", "Missing in source"],
  duplicate_key: ["bad", "Duplicate key"],
  equal: ["good", "Equal now"],
  absent: ["good", "Gone from both sides"],
};

/**
 * @param {RowView} row
 * @param {RowField} field
 * @param {Side} side
 */
function valueCell(row, field, side) {
  if (row.status === `missing_in_${side}`) return h("td", "absent", h("span", "no-value", "no row"));
  if (field.sensitive) return h("td", "", h("span", "no-value", "sensitive"));
  const isCompared = field.differs && row.status === "changed";
  return h(
    "td",
    "",
    h(
      "div",
      "value",
      isCompared ? [comparedValue(field, side), lookalikes(field, side)] : shownValue(field[side] ?? null),
    ),
  );
}

/**
 * @param {RowView} row
 * @param {RowField} field
 */
function fieldRow(row, field) {
  const differs = field.differs && row.status === "changed";
  return h(
    "tr",
    differs ? "differs" : "",
    h(
      "th",
      { scope: "row" },
      h("code", "", field.column),
      field.is_key && icon("key"),
      differs && h("span", { role: "img", "aria-label": "differs" }, icon("differs")),
    ),
    SIDES.map((side) => valueCell(row, field, side)),
  );
}

/**
 * Shows one row's live values, side by side.
 * @param {number} run
 * @param {Table} result
 * @param {string} key As JSON.
 */
export function openRow(run, { mapping, evidence: { configuration } }, key) {
  const view = region({
    /** @type {() => Promise<RowView>} */
    load: () => call("POST", path`runs/${run}/reveal`, { mapping, key }),
    show: (row) => [
      h("div", "title row-title", shownKey(key), badge(...STATUSES[row.status])),
      h(
        "div",
        "card row-view",
        row.status === "absent"
          ? emptyState("check", "Neither side has this row now", "A recheck will resolve it.")
          : table(
              ["Column", `Source: ${place(configuration.source)}`, `Target: ${place(configuration.target)}`],
              row.fields.map((field) => fieldRow(row, field)),
            ),
      ),
      h(
        "p",
        "legend",
        h("span", "", h("span", "space", "·"), "space"),
        h("span", "", h("span", "hidden-character", "→"), "tab"),
        h("span", "", h("span", "hidden-character", "↵"), "line break"),
        h("span", "", h("span", "hidden-character", "U+…"), "invisible character"),
        h("span", "", "Read just now. This reveal is in the audit log."),
      ),
    ],
  });
  openDialog("drawer", `Row of ${mapping}`, view.element);
}
