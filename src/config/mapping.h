#pragma once

#include <map>
#include <string>

#include "config/members.h"
#include "config/node.h"
#include "rows/options.h"

namespace lockstep::inline config {

// Locations by name, as they are written: with their variables unexpanded.
using ConnectionMap = std::map<std::string, std::string>;

// One pair of tables, and the rules under which they are the same.
struct Mapping {
  std::string name;
  Both<std::string> connections;
  Both<std::string> schemas;
  Both<std::string> tables;  // Empty for a side that has a query.
  CompareOptions options;    // Its relations have no names.
  std::string schedule;
  bool follow = false;  // By `lockstep serve`.
  bool store_values = false;
  std::vector<std::string> fail_on;  // Codes of notices.
  std::vector<std::string> shards;   // Further connections of the source.
  bool is_in_file = false;           // Only then may its SQL read the environment.
};

// The one gate. Whatever is loaded, imported, saved or about to run passes it.
void validate(const Mapping& mapping, const ConnectionMap& connections);

// Reads the mapping that `node` holds under its name, and passes it through the gate.
Mapping read_mapping(const Node& node, const ConnectionMap& connections);

// `mapping` with each setting of `defaults` that it lacks. Their fields are for the tables that
// have them.
Node with_defaults(Node mapping, const Node& defaults);

// Reads the member `fail_on`, and refuses a code that no notice has.
std::vector<std::string> read_fail_on(Members& members);

// Reads the settings of one entry of `fields`.
FieldOptions read_field(const Node& node);

// What read_mapping reads. It leaves out the defaults, but for the key identity.
Node mapping_node(const Mapping& mapping);
Node field_node(const FieldOptions& field);

}  // namespace lockstep::inline config
