# shellcheck shell=bash

# A replica of mysql_primary.
start_mysql_replica() {
  start_logging_mysql LOCKSTEP_TEST_MYSQL_REPLICA 2
  mariadb --no-defaults -h127.0.0.1 -P"$(port_of LOCKSTEP_TEST_MYSQL_REPLICA)" -uroot -e "
    CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_USER = 'root',
      SOURCE_PORT = $(port_of LOCKSTEP_TEST_MYSQL_PRIMARY), SOURCE_AUTO_POSITION = 1;
    START REPLICA"
}
