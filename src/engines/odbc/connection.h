#pragma once

#include <memory>

#include "source/engine.h"

namespace lockstep::odbc {

class Link;
class OdbcDialect;

Engine engine();

// A connection over any link, once the session is pinned and has been seen to carry text unharmed.
std::unique_ptr<Connection> open_over(std::unique_ptr<Link> link,
                                      std::unique_ptr<OdbcDialect> dialect, std::string identity);

}  // namespace lockstep::odbc
