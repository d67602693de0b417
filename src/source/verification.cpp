#include "source/verification.h"

#include <algorithm>
#include <array>

namespace lockstep {
namespace {

constexpr Verification live(std::string_view engine, std::string_view title,
                            std::string_view location, std::string_view tested_on) {
  return {engine, title, location, Tested::live, Tested::live, tested_on};
}

constexpr Verification unverified(std::string_view engine, std::string_view title) {
  return {engine, title, "odbc:", Tested::none, Tested::none, ""};
}

constexpr std::array kMatrix{
    live("postgres", "PostgreSQL", "postgresql://", "15, 18"),
    live("mysql", "MySQL", "mysql://", "8.4, 9.6"),
    live("mariadb", "MariaDB", "mariadb://", "10.11"),
    live("sqlite", "SQLite", "sqlite:///", "3.40"),
    live("clickhouse", "ClickHouse", "clickhouse://", "26.7"),
    live("trino", "Trino", "trino://", "434"),
    Verification{"csv", "CSV", "csv:///", Tested::not_applicable, Tested::not_applicable, ""},
    live("odbc-postgres", "PostgreSQL over ODBC", "odbc:", "15"),
    live("odbc-mariadb", "MariaDB over ODBC", "odbc:", "10.11"),
    live("odbc-sqlite", "SQLite over ODBC", "odbc:", "3.40"),
    unverified("oracle", "Oracle"),
    unverified("sqlserver", "SQL Server"),
    unverified("db2", "Db2 LUW"),
    unverified("hana", "SAP HANA"),
    unverified("snowflake", "Snowflake"),
    unverified("databricks", "Databricks"),
    unverified("bigquery", "BigQuery"),
    unverified("redshift", "Redshift"),
};

}  // namespace

std::string_view to_string(Tested tested) {
  switch (tested) {
    case Tested::live:
      return "verified live";
    case Tested::none:
      return "not yet verified";
    case Tested::not_applicable:
      break;
  }
  return "not used";
}

std::span<const Verification> verification_matrix() { return kMatrix; }

const Verification& verification_of(std::string_view engine) {
  return kMatrix.at(std::ranges::find(kMatrix, engine, &Verification::engine) - kMatrix.begin());
}

std::vector<Notice> verification_notices(std::string_view engine) {
  const Verification& row = verification_of(engine);
  if (row.keyed_lookup != Tested::none && row.page_walk != Tested::none) {
    return {};
  }
  return {{"ENGINE_NOT_VERIFIED",
           fmt::format("Lockstep's SQL for {} is not yet verified on a real server; check it on "
                       "yours with: lockstep engines verify URL",
                       row.title)}};
}

}  // namespace lockstep
