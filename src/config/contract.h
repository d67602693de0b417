#pragma once

#include <string>
#include <vector>

#include "config/mapping.h"
#include "config/server_settings.h"

namespace lockstep::inline config {

inline constexpr const char* kContractFile = "lockstep.yaml";

// The mapping file. It holds no expanded variable, and so no secret that the file does not.
struct Contract {
  std::string folder = ".";  // Where its relative paths start.
  std::string store;         // As it is written. Empty is the default.
  ConnectionMap connections;
  std::vector<Mapping> mappings;
  std::vector<std::string> excluded_tables;  // Globs of the source tables that need no mapping.
  std::vector<std::string> fail_on;          // For every run, beside each mapping's own.
  ServerSettings server;
};

// Mappings may name the document's connections and those in `declared`, which are not copied.
Contract read_contract(const Node& document, const ConnectionMap& declared = {});

// Errors name the file and the line.
Contract load_contract(const std::string& path);

Node contract_node(const Contract& contract);

// The JSON Schema of the file, for editors.
std::string_view contract_schema();

}  // namespace lockstep::inline config
