#include "engines/postgres/result.h"

#include <libpq-fe.h>

#include "base/text.h"
#include "engines/postgres/errors.h"

namespace lockstep::postgres {

Result::~Result() { PQclear(result_); }

int Result::rows() const { return PQntuples(result_); }

int Result::columns() const { return PQnfields(result_); }

bool Result::is_null(int row, int column) const { return PQgetisnull(result_, row, column) == 1; }

std::string_view Result::view(int row, int column) const {
  return {PQgetvalue(result_, row, column), static_cast<size_t>(PQgetlength(result_, row, column))};
}

int64_t Result::integer(int row, int column) const {
  return parse_integer(view(row, column)).value_or(0);
}

uint64_t Result::affected_rows() const {
  return static_cast<uint64_t>(parse_integer(PQcmdTuples(result_)).value_or(0));
}

std::string Result::column_name(int column) const { return PQfname(result_, column); }

uint32_t Result::column_type(int column) const { return PQftype(result_, column); }

int Result::column_modifier(int column) const { return PQfmod(result_, column); }

bool Result::failed() const {
  const ExecStatusType status = PQresultStatus(result_);
  return status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE;
}

std::string Result::sqlstate() const { return field(PG_DIAG_SQLSTATE); }

bool Result::ends_session() const {
  return sqlstate().starts_with("08") || error().code() == "CONNECTION_LOST";
}

std::string Result::message() const {
  std::string text = field(PG_DIAG_MESSAGE_PRIMARY);
  if (text.empty()) {
    return one_line(PQresultErrorMessage(result_));
  }
  for (const char code : {PG_DIAG_MESSAGE_DETAIL, PG_DIAG_MESSAGE_HINT}) {
    if (const std::string more = field(code); !more.empty()) {
      text += " (" + one_line(more) + ")";
    }
  }
  return text;
}

size_t Result::position() const {
  return static_cast<size_t>(parse_integer(field(PG_DIAG_STATEMENT_POSITION)).value_or(0));
}

Error Result::error() const { return statement_error(sqlstate(), message()); }

std::string Result::field(char code) const {
  const char* const value = PQresultErrorField(result_, code);
  return value == nullptr ? "" : value;
}

}  // namespace lockstep::postgres
