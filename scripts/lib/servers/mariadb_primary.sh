# shellcheck shell=bash

start_mariadb_primary() {
  start_mariadb_as LOCKSTEP_TEST_MARIADB_PRIMARY --server-id=1 --log-bin=log --binlog-format=ROW
}
