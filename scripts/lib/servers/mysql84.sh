# shellcheck shell=bash

# start_mysql_from PREFIX VARIABLE [OPTION...]: a server from the conda environment, announced as
# VARIABLE. Without options it keeps no binary log.
start_mysql_from() {
  local prefix=$1 variable=$2 port more=("${@:3}")
  ((${#more[@]})) || more=(--skip-log-bin)
  install_packages mariadb-client
  port=$(free_port)
  local options=(--no-defaults --user="$(id -un)" --datadir="$PWD/data" --performance-schema=OFF
    --innodb-flush-method=nosync --innodb-doublewrite=OFF --innodb-flush-log-at-trx-commit=0)
  "$prefix/bin/mysqld" "${options[@]}" --initialize-insecure >log 2>&1
  setsid -f "$prefix/bin/mysqld" "${options[@]}" --socket="$PWD/socket" --pid-file="$PWD/pid" \
    --bind-address=127.0.0.1 --port="$port" --mysqlx=OFF --max-allowed-packet=1G "${more[@]}" \
    --innodb-buffer-pool-size="${LOCKSTEP_SERVER_MEMORY:-128M}" >>log 2>&1 </dev/null
  wait_until mariadb --no-defaults -h127.0.0.1 -P"$port" -uroot -e 'SELECT 1'
  announce "$variable" "mysql://root@127.0.0.1:$port"
}

start_mysql84() {
  local prefix
  prefix=$(conda_environment mysql84 mysql-server=8.4)
  start_mysql_from "$prefix" LOCKSTEP_TEST_MYSQL84
}
