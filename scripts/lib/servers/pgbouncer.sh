# shellcheck shell=bash

# Only the program: each test starts it in front of PostgreSQL, with the mode and size that it needs.
start_pgbouncer() {
  install_packages pgbouncer
  announce LOCKSTEP_TEST_PGBOUNCER /usr/sbin/pgbouncer
}
