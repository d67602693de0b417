#include "engines/mysql/schema/versioning.h"

#include "base/text.h"
#include "engines/mysql/schema/catalog.h"

namespace lockstep::schema::mysql {
namespace {

constexpr std::string_view kVersioning = "WITH SYSTEM VERSIONING";

}  // namespace

bool is_versioned(const Object& table) { return contains(table.spec[kFeatures], kVersioning); }

std::string system_period(const Object& table) {
  const Tokens tokens = tokenize(table.spec[kPeriods]);
  for (const Span period : ddl::split_list(tokens)) {
    if (ddl::Cursor(period).sees("PERIOD FOR SYSTEM_TIME")) {
      return std::string(text_of(period));
    }
  }
  return "";
}

void model_versioning(Snapshot& state) {
  std::erase_if(state.unmodelled, [&](const Unmodelled& each) {
    const Object* table = state.find(make_id(kTable, each.name));
    return table != nullptr &&
           (each.definition == kVersioning ||
            (each.kind == "table_periods" && each.definition == system_period(*table)));
  });
}

}  // namespace lockstep::schema::mysql
