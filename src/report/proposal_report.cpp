#include "report/proposal_report.h"

#include "base/utf8.h"
#include "report/columns.h"
#include "report/rows_text.h"

namespace lockstep::inline report {

void write_proposal_text(const Proposal& proposal, Output& output) {
  for (const auto& [mapping, advice] : proposal.mappings) {
    const auto& [source, target] = mapping.tables;
    output.write(output.paint(Colour::bold,
                              printable(source == target ? source : source + " -> " + target)) +
                 '\n');
    Columns lines("  ");
    for (const Advice& each : advice) {
      const std::string label =
          printable(each.column + (each.column.empty() ? "" : ": ") + each.label);
      lines.add({each.needs_attention ? output.paint(Colour::yellow, "! " + label) : "  " + label,
                 output.paint(Colour::dim, printable(each.reason))});
    }
    lines.write(output);
  }
  output.write("\n");
  write_notices(proposal.notices, "", output);
}

void write_proposal_members(const Proposal& proposal, JsonWriter& json) {
  json.member("notices", proposal.notices).key("mappings").begin_array();
  for (const auto& [mapping, advice] : proposal.mappings) {
    json.begin_object()
        .member("name", mapping.name)
        .key("mapping")
        .raw(to_json(mapping_node(mapping)));
    json.key("advice").begin_array();
    for (const Advice& each : advice) {
      json.begin_object()
          .member("code", each.code)
          .member("column", each.column.empty() ? std::nullopt : std::optional(each.column))
          .member("label", each.label)
          .member("reason", each.reason)
          .member("needs_attention", each.needs_attention)
          .end_object();
    }
    json.end_array().end_object();
  }
  json.end_array();
}

}  // namespace lockstep::inline report
