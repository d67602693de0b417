import { call, download, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { select } from "../lib/forms.js";
import { Pager, region } from "../lib/loading.js";
import { briefChange, shownKey } from "../lib/values.js";
import { badge, button, card, emptyState, linkedRow, table } from "../lib/widgets.js";
import { openRow } from "./row.js";

const KINDS = { changed: "~", missing_in_target: "−", missing_in_source: "+", duplicate_key: "!" };

/** @param {Mismatch} mismatch */
function changes({ fields = [] }) {
  if (!fields.some((field) => "source" in field))
    return h("code", "", fields.map(({ column }) => column).join(", "));
  return fields.map((field) =>
    h("div", "change", h("code", "faint", field.column), "source" in field && briefChange(field)),
  );
}

/**
 * @param {Mismatch} mismatch
 * @param {(() => void) | false} reveal
 */
function mismatchRow(mismatch, reveal) {
  const cells = [
    h("td", "", shownKey(mismatch.key_json)),
    h(
      "td",
      "snug",
      h("span", { class: `kind ${mismatch.kind}`, "aria-hidden": "true" }, KINDS[mismatch.kind]),
      words(mismatch.kind),
    ),
    h("td", "", changes(mismatch)),
    h(
      "td",
      "snug",
      mismatch.status === "resolved"
        ? badge("info", "Resolved")
        : mismatch.unsettled
          ? badge("warn", "Unsettled")
          : h("span", "faint", "Open"),
    ),
    h(
      "td",
      "snug",
      reveal &&
        button("Reveal", reveal, {
          symbol: "eye",
          style: "small quiet row-link",
          name: `Reveal ${mismatch.key_json}`,
        }),
    ),
  ];
  return reveal ? linkedRow(...cells) : h("tr", "", cells);
}

/**
 * The filters live in the address, so that a link or a redrawn page has them too.
 * @param {Table} result
 * @param {URLSearchParams} query
 */
function filterControls(result, query) {
  /**
   * @param {string} name
   * @param {string[]} values
   * @param {(value: string) => string} label
   */
  const filter = (name, values, label) =>
    select(
      [
        ["", `Any ${name}`],
        ...values.map((value) => /** @type {[string, string]} */ ([value, label(value)])),
      ],
      query.get(name) ?? "",
      { name, class: "small", "aria-label": words(name) },
    );
  return {
    kind: filter("kind", Object.keys(KINDS), words),
    column: filter("column", Object.keys(result.columns_changed), String),
    status: filter("status", ["open", "resolved"], words),
  };
}

/**
 * @param {number} run
 * @param {Table} result
 * @param {Visit} visit
 */
export function mismatchList(run, result, { query, signal, isOperator }) {
  const filters = filterControls(result, query);
  const pager = new Pager();
  const selection = () =>
    path`mapping=${result.mapping}&kind=${filters.kind.value}&column=${filters.column.value}&status=${filters.status.value}`;
  const canReveal = isOperator && result.key.length > 0;
  const nothing = () =>
    result.key.length > 0
      ? emptyState("info", "No mismatch fits these filters", "Choose other ones above.")
      : emptyState(
          "key",
          "This mapping has no key",
          "Whole rows are values, so they are counted but not listed. Give it a key to see which rows differ.",
        );

  /** @type {ReturnType<typeof region>} */
  const list = region({
    /** @type {() => Promise<{ mismatches: Mismatch[], next_after: number | null }>} */
    load: () => call("GET", `runs/${run}/mismatches?${selection()}&limit=25&after=${pager.cursor}`),
    show: ({ mismatches, next_after }) =>
      h(
        "div",
        "mismatches",
        mismatches.length === 0
          ? nothing()
          : [
              table(
                ["Key", "Kind", "Columns", "Status", ""],
                mismatches.map((each) =>
                  mismatchRow(each, canReveal && (() => openRow(run, result, each.key_json))),
                ),
              ),
              pager.controls(next_after, list.refresh),
            ],
      ),
    signal,
  });

  function refilter() {
    for (const { name, value } of Object.values(filters)) {
      if (value) query.set(name, value);
      else query.delete(name);
    }
    history.replaceState(null, "", location.hash.split("?")[0] + (query.size > 0 ? `?${query}` : ""));
    pager.rewind();
    list.refresh();
  }
  for (const control of Object.values(filters)) control.addEventListener("change", refilter);

  const exporter = button(
    "CSV",
    () => download(`runs/${run}/mismatches.csv?${selection()}`, `run-${run}-mismatches.csv`),
    { symbol: "download", style: "small" },
  );
  return {
    element: card("Mismatches", [Object.values(filters), exporter], list.element),
    /** @param {string} column */
    showColumn(column) {
      filters.kind.value = "";
      filters.column.value = column;
      filters.column.focus();
      refilter();
    },
  };
}
