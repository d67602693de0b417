#include "base/quantities.h"
#include "config/contract.h"
#include "config/schedule.h"
#include "config/variables.h"
#include "fuzz/targets.h"
#include "server/routes/json_body.h"

namespace lockstep::fuzz {
namespace {

void mapping_file(std::string_view input) {
  const Contract contract = read_contract(parse_document(std::string(input)));
  const std::string written = to_yaml(contract_node(contract));
  std::string again;
  try {
    again = to_yaml(contract_node(read_contract(parse_document(written))));
  } catch (const Error& error) {
    again = error.what();
  }
  require(again == written, "a saved mapping file reads back as it was");
}

void request_body(std::string_view input) { to_json(server::parse_json(std::string(input))); }

// A line with the kind of option, and then its value.
void option_text(std::string_view input) {
  const std::string kind(take_line(input));
  if (kind == "size") {
    parse_size(input);
  } else if (kind == "duration") {
    format_duration(parse_duration(input));
  } else if (kind == "cron") {
    require(Schedule(input).next_after(0) > 0, "a schedule's next time is later");
  } else {
    resolve_location(location_for_file(std::string(input), ".", "PATH"), ".");
  }
}

}  // namespace

std::vector<Target> config_targets() {
  return {
      {"mapping_file", mapping_file}, {"request_body", request_body}, {"option_text", option_text}};
}

}  // namespace lockstep::fuzz
