# shellcheck shell=bash

start_postgres_primary() {
  install_packages postgresql
  start_postgres_from /usr/lib/postgresql/15/bin LOCKSTEP_TEST_POSTGRES_PRIMARY
}
