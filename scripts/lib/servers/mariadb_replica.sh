# shellcheck shell=bash

# A replica of mariadb_primary, with a log of the writes that are made on it.
start_mariadb_replica() {
  start_mariadb_as LOCKSTEP_TEST_MARIADB_REPLICA --server-id=2 --log-bin=log --binlog-format=ROW
  mariadb --no-defaults -h127.0.0.1 -P"$(port_of LOCKSTEP_TEST_MARIADB_REPLICA)" -uroot -e "
    CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_USER = 'root',
      MASTER_PORT = $(port_of LOCKSTEP_TEST_MARIADB_PRIMARY);
    START SLAVE"
}
