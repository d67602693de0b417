#pragma once

#include <memory>

#include "source/engine.h"
#include "sql/connection.h"
#include "sql/writer.h"

namespace lockstep::odbc {

class Link;
class OdbcDialect;

std::unique_ptr<RowSource> open_connection(const Location& location, const SessionOptions& options);
std::unique_ptr<Writer> open_writer(const Location& location, const SessionOptions& options);
ScratchSql scratch_sql(Connection& connection);

// A connection over any link, once the session is pinned and has been seen to carry text unharmed.
std::unique_ptr<Connection> open_over(std::unique_ptr<Link> link,
                                      std::unique_ptr<OdbcDialect> dialect, std::string identity);

}  // namespace lockstep::odbc
