#include "engines/clickhouse/schema/statements.h"

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"
#include "engines/clickhouse/schema/syntax/catalog.h"
#include "schema/ddl/script.h"

namespace lockstep::schema::clickhouse {
namespace {

std::string on_cluster(const std::string& sql, const std::string& cluster) {
  Cursor in({.name = "a planned statement", .text = sql});
  if (read_head(in)) {
    in.name();
  } else if (in.accept("RENAME TABLE") || in.accept("EXCHANGE TABLES")) {
    in.move_to(in.position() + 3);
  } else {
    return sql;
  }
  const std::string_view name = in.token(in.position() - 1).text;
  const bool is_plain = sql_name(cluster) == cluster;
  return std::string(sql).insert(static_cast<size_t>(name.data() - sql.data()) + name.size(),
                                 " ON CLUSTER " + (is_plain ? cluster : string_literal(cluster)));
}

// The copy runs on one server, and the drop that follows it on all of them.
std::string copy_guard(const std::string& creation, const std::string& cluster) {
  const bool is_replicated = contains(creation, "\nENGINE = Replicated");
  const bool is_macro = cluster.starts_with('{') && cluster.ends_with('}');
  return fmt::format(
      "SELECT throwIf({} != 1, 'The copy would reach only one {} of the cluster: rebuild on each "
      "without --cluster')\nFROM system.clusters WHERE cluster = {} FORMAT Null",
      is_replicated ? "uniqExact(shard_num)" : "count()", is_replicated ? "shard" : "server",
      is_macro ? "getMacro(" + string_literal(cluster.substr(1, cluster.size() - 2)) + ')'
               : string_literal(cluster));
}

void finish(Operation& operation, const std::string& cluster) {
  operation.transactional = false;
  Texts& sql = operation.sql;
  const auto has = [&](std::string_view text) {
    return std::ranges::any_of(sql, [&](const std::string& each) { return contains(each, text); });
  };
  if (!cluster.empty()) {
    for (std::string& statement : sql) {
      statement = on_cluster(statement, cluster);
    }
    if (has("EXCHANGE TABLES")) {
      sql.insert(sql.begin(), copy_guard(sql.front(), cluster));
    }
  }
  if (has(string_literal(kHidden)) || has(fmt::format(":{}@", kHidden))) {
    operation.hazards.insert(Hazard::may_fail);
    operation.add_reason(fmt::format("its SQL has {} in place of a secret", kHidden));
    sql.insert(sql.begin(),
               "SELECT throwIf(1, 'Write the secret into the next statement, and "
               "remove this one') FORMAT Null");
  }
}

}  // namespace

void finish_operations(std::vector<Operation>& operations, const std::string& cluster) {
  for (Operation& operation : operations) {
    finish(operation, cluster);
  }
}

std::string script_of(const std::vector<Operation>& operations) {
  Texts blocks;
  for (const Operation& operation : operations) {
    blocks.push_back(ddl::hazard_comment(operation) + join(operation.sql, ";\n") + ";\n");
  }
  return join(blocks, "\n");
}

}  // namespace lockstep::schema::clickhouse
