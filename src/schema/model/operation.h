#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::schema {

enum class Safety { safe, caution, destructive };

enum class Hazard {
  data_loss,
  table_rewrite,
  long_lock,  // Blocks others for a time that grows with the table.
  may_fail,   // On the rows that exist.
};

std::string_view to_string(Safety safety);
std::string_view to_string(Hazard hazard);

// One reviewable change.
struct Operation {
  std::string type;    // "alter_column_type". Stable: it is part of the JSON.
  std::string kind;    // Of the object.
  std::string object;  // Its name.
  std::string from;    // For people; empty where there is nothing to show.
  std::string to;
  std::string reason;  // Why an object that did not change itself is touched.
  std::set<Hazard> hazards;
  bool is_blocked = false;
  bool takes_away = false;        // Removes something that applications may rely on.
  bool transactional = true;      // Whether it may share a transaction with its neighbours.
  bool precedes_renames = false;  // So that it does not cut the transaction that they start.
  std::vector<std::string>
      sql;  // Without the closing semicolons. Empty if it shares the next statement.

  void add_reason(std::string_view more);
  // It is known to fail as things stand, for this reason.
  void block(std::string_view why);
  Safety safety() const;
  bool operator==(const Operation&) const = default;
};

}  // namespace lockstep::schema
