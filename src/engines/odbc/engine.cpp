#include "engines/odbc/engine.h"

#include "engines/odbc/connection.h"

namespace lockstep::odbc {

Engine engine() {
  return {.name = "odbc",
          .schemes = {"odbc"},
          .open = open_connection,
          .open_writer = open_writer,
          .scratch_sql = scratch_sql,
          .verifications = {
              verified_live("odbc-postgres", "PostgreSQL over ODBC", "odbc:", "15"),
              verified_live("odbc-mariadb", "MariaDB over ODBC", "odbc:", "10.11"),
              verified_live("odbc-sqlite", "SQLite over ODBC", "odbc:", "3.40, 3.54"),
              not_verified("oracle", "Oracle", "odbc:"),
              not_verified("sqlserver", "SQL Server", "odbc:"),
              not_verified("db2", "Db2 LUW", "odbc:"),
              not_verified("hana", "SAP HANA", "odbc:"),
              not_verified("snowflake", "Snowflake", "odbc:"),
              not_verified("databricks", "Databricks", "odbc:"),
              not_verified("bigquery", "BigQuery", "odbc:"),
              not_verified("redshift", "Redshift", "odbc:"),
          }};
}

}  // namespace lockstep::odbc
