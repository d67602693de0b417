# shellcheck shell=bash

# start_mariadb_as VARIABLE [OPTION...]: a server that is announced as VARIABLE.
start_mariadb_as() {
  install_packages mariadb-server
  local port
  port=$(free_port)
  mariadb-install-db --no-defaults --user="$(id -un)" --datadir="$PWD/data" \
    --auth-root-authentication-method=normal --skip-test-db >log 2>&1
  setsid -f /usr/sbin/mariadbd --no-defaults --user="$(id -un)" --datadir="$PWD/data" \
    --socket="$PWD/socket" --pid-file="$PWD/pid" --bind-address=127.0.0.1 --port="$port" \
    --character-set-server=utf8mb4 --max-allowed-packet=1G --innodb-flush-log-at-trx-commit=0 \
    --innodb-buffer-pool-size="${LOCKSTEP_SERVER_MEMORY:-256M}" --debug-no-sync "${@:2}" \
    >>log 2>&1 </dev/null
  wait_until mariadb --no-defaults -h127.0.0.1 -P"$port" -uroot -e 'SELECT 1'
  announce "$1" "mysql://root@127.0.0.1:$port"
}

start_mariadb() {
  start_mariadb_as LOCKSTEP_TEST_MARIADB
}
