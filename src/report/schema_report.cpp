#include "report/schema_report.h"

#include <algorithm>
#include <array>

#include "base/json_writer.h"
#include "base/quantities.h"
#include "base/text.h"
#include "base/utf8.h"
#include "report/excerpt.h"
#include "report/markup.h"
#include "report/rows_markdown.h"

namespace lockstep::inline report {
namespace {

using schema::Operation;
using schema::Plan;
using schema::Safety;
using Status = schema::UnmodelledFinding::Status;

constexpr size_t kLineWidth = 100;

std::string words(std::string_view name) { return replace_all(name, "_", " "); }

std::string explain(schema::Hazard hazard) {
  constexpr std::array kTexts{"loses data", "rewrites the table", "holds a long lock",
                              "may fail on existing rows"};
  return kTexts.at(static_cast<size_t>(hazard));
}

std::string explain(const schema::UnmodelledFinding& finding) {
  constexpr std::array kTexts{"no difference seen", "differs", "only in the first state",
                              "only in the second state",
                              "not compared, since the server rejects it: "};
  return printable(fmt::format("{} {}: {}{}", words(finding.kind), finding.object,
                               kTexts.at(static_cast<size_t>(finding.status)), finding.reason));
}

std::string why_unsafe(const Operation& operation) {
  std::vector<std::string> hazards;
  for (const schema::Hazard hazard : operation.hazards) {
    hazards.push_back(explain(hazard));
  }
  return hazards.empty() ? "applications may rely on it" : join(hazards, ", ");
}

std::string markdown_row_of(const Operation& operation) {
  constexpr size_t kChangeWidth = 80;
  const bool has_both = !operation.from.empty() && !operation.to.empty();
  const std::string safety(to_string(operation.safety()));
  return markdown_row(
      {words(operation.type), markdown_code(operation.object),
       markdown_code(shortened(operation.from, kChangeWidth)) + (has_both ? " → " : "") +
           markdown_code(shortened(operation.to, kChangeWidth)) +
           (operation.reason.empty() ? "" : ' ' + markdown_prose(operation.reason)),
       operation.safety() == Safety::safe ? safety
                                          : "**" + safety + "**: " + why_unsafe(operation)});
}

std::string sign_of(const Operation& operation, const Output& output) {
  if (operation.type.starts_with("create_") || operation.type.starts_with("add_")) {
    return output.paint(Colour::green, "+");
  }
  return operation.type.starts_with("drop_") ? output.paint(Colour::red, "-")
                                             : output.paint(Colour::yellow, "~");
}

std::string block(std::string_view label, const std::string& text) {
  const std::string indent(4 + label.size(), ' ');
  return text.empty() ? ""
                      : fmt::format("    {}{}\n", label,
                                    replace_all(printable_lines(replace_all(text, "\t", "    ")),
                                                "\n", '\n' + indent));
}

std::string describe(const Operation& operation, const Output& output) {
  const std::string name = printable(operation.object);
  std::string text = fmt::format("{} {} {}", sign_of(operation, output), words(operation.type),
                                 output.paint(Colour::bold, name));
  const bool has_both = !operation.from.empty() && !operation.to.empty();
  const std::string change = operation.from + (has_both ? " -> " : "") + operation.to;
  if (change.empty()) {
    text += '\n';
  } else if (!contains(change, "\n") &&
             operation.type.size() + name.size() + change.size() + 5 <= kLineWidth) {
    text += ": " + printable(change) + '\n';
  } else {
    text += '\n' + block(has_both ? "from: " : "", operation.from) +
            block(has_both ? "to:   " : "", operation.to);
  }
  if (!operation.reason.empty()) {
    text += "    " + output.paint(Colour::dim, printable(operation.reason)) + '\n';
  }
  if (operation.safety() != Safety::safe) {
    const Colour colour = operation.safety() == Safety::destructive ? Colour::red : Colour::yellow;
    text += fmt::format("    {}: {}\n", output.paint(colour, to_string(operation.safety())),
                        why_unsafe(operation));
  }
  return text;
}

std::string summary(const Plan& plan) {
  if (!plan.target_engine.empty()) {
    const auto losses = static_cast<size_t>(
        std::ranges::count(plan.operations, Safety::destructive, &Operation::safety));
    return fmt::format("Moving rows from {} to {}: {}.", plan.engine, plan.target_engine,
                       plan.operations.empty()
                           ? "every table and column fits"
                           : fmt::format("{}, {} of them with loss of data",
                                         count_of(plan.operations.size(), "finding"), losses));
  }
  if (plan.operations.empty()) {
    return plan.verdict() == Verdict::match
               ? (plan.undropped.empty()
                      ? "The schemas match."
                      : "The schemas match, but for the drops that are left out.")
               : "The schemas differ, in objects that are not modelled.";
  }
  std::vector<std::string> counts;
  for (const Safety safety : {Safety::safe, Safety::caution, Safety::destructive}) {
    if (const auto count = std::ranges::count(plan.operations, safety, &Operation::safety)) {
      counts.push_back(fmt::format("{} {}", count, to_string(safety)));
    }
  }
  return fmt::format("{}: {}.", count_of(plan.operations.size(), "operation"), join(counts, ", "));
}

std::string listing(std::string_view title, const std::vector<schema::Unmanaged>& objects) {
  std::string text = objects.empty() ? "" : fmt::format("{}:\n", title);
  for (const auto& each : objects) {
    text += printable(fmt::format("  {} {}", words(each.kind), each.object)) + '\n';
  }
  return text;
}

void write_objects(std::string_view name, const std::vector<schema::Unmanaged>& objects,
                   JsonWriter& json) {
  json.key(name).begin_array();
  for (const auto& each : objects) {
    json.begin_object().member("kind", each.kind).member("object", each.object).end_object();
  }
  json.end_array();
}

void write_operation(const Operation& operation, JsonWriter& json) {
  const auto or_null = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  json.begin_object()
      .member("type", operation.type)
      .member("object", operation.object)
      .member("kind", operation.kind)
      .member("from", or_null(operation.from))
      .member("to", or_null(operation.to))
      .member("safety", to_string(operation.safety()));
  json.key("hazards").begin_array();
  for (const schema::Hazard hazard : operation.hazards) {
    json.value(to_string(hazard));
  }
  json.end_array()
      .member("reason", or_null(operation.reason))
      .member("transactional", operation.transactional)
      .member("sql", operation.sql)
      .end_object();
}

}  // namespace

void write_plan_text(const Plan& plan, Output& output) {
  std::string operations;
  for (const Operation& operation : plan.operations) {
    operations += describe(operation, output);
  }
  std::string unmodelled = plan.unmodelled.empty() ? "" : "Not modelled, so no SQL is planned:\n";
  for (const auto& finding : plan.unmodelled) {
    unmodelled += "  " + explain(finding) + '\n';
  }
  std::string unmanaged = listing("Unmanaged, and kept", plan.unmanaged);
  std::string undropped = listing("Not dropped, because of --no-drops", plan.undropped);
  std::string notices;
  for (const Notice& notice : plan.notices) {
    notices += fmt::format("Note: {} [{}]\n", printable(notice.message), notice.code);
  }
  for (const std::string* section : {&operations, &unmodelled, &unmanaged, &undropped, &notices}) {
    output.write(section->empty() ? "" : *section + '\n');
  }
  output.write(summary(plan) + '\n');
  if (plan.verified) {
    output.write("Verified on scratch: the plan and its reverse both arrive.\n");
  }
}

void write_plan_markdown(const Plan& plan, Output& output) {
  output.write(fmt::format("## Lockstep: {}\n\n{}\n", to_string(plan.verdict()), summary(plan)));
  output.write(plan.operations.empty()
                   ? ""
                   : '\n' + markdown_header({"Operation", "Object", "Change", "Safety"}));
  for (const Operation& operation : plan.operations) {
    output.write(markdown_row_of(operation));
  }
  output.write(plan.unmodelled.empty() ? "" : "\nNot modelled, so no SQL is planned:\n\n");
  for (const auto& finding : plan.unmodelled) {
    output.write("- " + markdown_prose(explain(finding)) + '\n');
  }
  output.write(plan.undropped.empty() ? "" : "\nNot dropped, because of `--no-drops`:\n\n");
  for (const auto& each : plan.undropped) {
    output.write(fmt::format("- {} {}\n", words(each.kind), markdown_code(each.object)));
  }
  write_notices_markdown(plan.notices, output);
  if (!plan.operations.empty() && !plan.script.empty()) {
    output.write("\n<details><summary>SQL</summary>\n\n" + markdown_block("sql", plan.script) +
                 "\n</details>\n");
  }
}

void write_plan_json(const Plan& plan, Output& output) {
  JsonWriter json(3);
  json.begin_object().member("format", 1).member("verdict", to_string(plan.verdict()));
  json.key("error").null().member("engine", plan.engine);
  if (!plan.target_engine.empty()) {
    json.member("target_engine", plan.target_engine);
  }
  json.key("operations").begin_array();
  for (const Operation& operation : plan.operations) {
    write_operation(operation, json);
  }
  json.end_array().key("unmodelled").begin_array();
  for (const auto& finding : plan.unmodelled) {
    json.begin_object().member("kind", finding.kind).member("object", finding.object);
    json.member("status", to_string(finding.status));
    if (!finding.reason.empty()) {
      json.member("reason", finding.reason);
    }
    json.end_object();
  }
  write_objects("unmanaged", plan.unmanaged, json.end_array());
  write_objects("undropped", plan.undropped, json);
  json.member("notices", plan.notices).member("verified", plan.verified).end_object();
  output.write(json.take() + '\n');
}

void write_plan_sql(const Plan& plan, Output& output) {
  output.write(plan.script);
  for (const auto& finding : plan.unmodelled) {
    if (finding.status != Status::same) {
      print_message("lockstep: not modelled, so not in the SQL: " + explain(finding));
    }
  }
  for (const auto& each : plan.undropped) {
    print_message(fmt::format("lockstep: not dropped: {} {}", words(each.kind), each.object));
  }
  for (const Notice& notice : plan.notices) {
    print_message(fmt::format("lockstep: {} [{}]", notice.message, notice.code));
  }
}

}  // namespace lockstep::inline report
