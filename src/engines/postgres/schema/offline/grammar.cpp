#include "engines/postgres/schema/offline/grammar.h"

#ifdef LOCKSTEP_HAS_PG_QUERY
#include <pg_query.h>
#endif

#include "base/error.h"
#include "base/handle.h"

namespace lockstep::schema::postgres::offline {

#ifdef LOCKSTEP_HAS_PG_QUERY

namespace {

void free_parse_result(PgQueryParseResult* result) { pg_query_free_parse_result(*result); }

}  // namespace

Parsed parse_sql(const std::string& sql) {
  PgQueryParseResult result = pg_query_parse(sql.c_str());
  const Handle<PgQueryParseResult, free_parse_result> owned(&result);
  if (result.error == nullptr) {
    return {.json = result.parse_tree};
  }
  return {.error = fmt::format("{} (--offline reads the syntax of PostgreSQL {})",
                               result.error->message, PG_MAJORVERSION),
          .position = static_cast<size_t>(result.error->cursorpos)};
}

#else

Parsed parse_sql(const std::string& /*sql*/) {
  throw make_error("FEATURE_LEFT_OUT",
                   "--offline needs libpg_query, which this build lacks; leave the option out");
}

#endif

}  // namespace lockstep::schema::postgres::offline
