# shellcheck shell=bash

# PostgreSQL refuses to run as root.
as_server_user() {
  if ((EUID == 0)); then runuser -u nobody -- "$@"; else "$@"; fi
}

# start_postgres_in BIN VARIABLE [SETTING]: serves ./data with the programs in BIN, announced as
# VARIABLE.
start_postgres_in() {
  local bin=$1 variable=$2 port
  port=$(free_port)
  as_server_user "$bin/pg_ctl" -D data -l server.log -w start -o "-p $port -k '$PWD' \
    -c listen_addresses=127.0.0.1 -c fsync=off -c full_page_writes=off -c wal_level=logical \
    -c shared_buffers=${LOCKSTEP_SERVER_MEMORY:-256M}B -c max_locks_per_transaction=1024 \
    ${3:+-c $3}" >>log </dev/null
  head -n 1 data/postmaster.pid >pid
  announce "$variable" "postgresql://postgres@127.0.0.1:$port"
  announce "${variable}_BIN" "$bin"
}

# start_postgres_from BIN VARIABLE: the same for a new cluster.
start_postgres_from() {
  ((EUID != 0)) || chown nobody .
  as_server_user "$1/initdb" -D data -U postgres -A trust -E UTF8 --locale=C.UTF-8 -N >log
  # One role must log in with a password; every other is trusted.
  as_server_user sed -i '1i host all password_user 127.0.0.1/32 scram-sha-256' data/pg_hba.conf
  echo "max_wal_size = 8GB" >>data/postgresql.conf
  start_postgres_in "$@"
}

start_postgres() {
  install_packages postgresql postgresql-postgis
  start_postgres_from /usr/lib/postgresql/15/bin LOCKSTEP_TEST_POSTGRES
}
