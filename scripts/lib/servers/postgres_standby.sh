# shellcheck shell=bash

# A standby of postgres_primary that stays 200 ms behind.
start_postgres_standby() {
  local bin=/usr/lib/postgresql/15/bin
  ((EUID != 0)) || chown nobody .
  as_server_user "$bin/pg_basebackup" -D data -h 127.0.0.1 -U postgres --checkpoint=fast --no-sync \
    -p "$(port_of LOCKSTEP_TEST_POSTGRES_PRIMARY)" --write-recovery-conf --create-slot -S standby
  echo "hot_standby_feedback = on" >>data/postgresql.conf
  start_postgres_in "$bin" LOCKSTEP_TEST_POSTGRES_STANDBY recovery_min_apply_delay=200ms
}
