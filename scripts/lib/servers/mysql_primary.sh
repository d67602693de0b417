# shellcheck shell=bash

# start_logging_mysql VARIABLE SERVER_ID
start_logging_mysql() {
  local prefix
  prefix=$(conda_environment mysql84 mysql-server=8.4)
  start_mysql_from "$prefix" "$1" --server-id="$2" --sync-binlog=0 --gtid-mode=ON \
    --enforce-gtid-consistency
}

start_mysql_primary() {
  start_logging_mysql LOCKSTEP_TEST_MYSQL_PRIMARY 1
}
