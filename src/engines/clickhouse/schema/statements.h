#pragma once

#include "schema/engine.h"

namespace lockstep::schema::clickhouse {

// See Engine::finish. Adds ON CLUSTER, and puts a statement that fails before any that would do
// harm as it stands: one with a hidden secret, or a copy that reaches only a part of the cluster.
void finish_operations(std::vector<Operation>& operations, const std::string& cluster);

std::string script_of(const std::vector<Operation>& operations);

}  // namespace lockstep::schema::clickhouse
