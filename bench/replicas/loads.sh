# shellcheck shell=bash
# shellcheck disable=SC2154  # The benchmark sets primary and subscriber.
# pgbench's tables and transaction at scale 5, on PostgreSQL, MariaDB and MySQL.

# mysql_at URL ARGUMENT...
mysql_at() {
  mariadb --no-defaults -h127.0.0.1 -P"${1##*:}" -uroot --skip-column-names "${@:2}"
}

make_pgbench() {
  psql -Xq "$LOCKSTEP_TEST_POSTGRES_PRIMARY" -c 'DROP DATABASE IF EXISTS bank WITH (FORCE)' \
    -c 'CREATE DATABASE bank' 2>/dev/null
  pgbench -iq -s 5 "$primary" 2>/dev/null
}

subscribe() {
  psql -Xq "$LOCKSTEP_TEST_POSTGRES" -c 'CREATE DATABASE bank'
  pg_dump --schema-only "$primary" | psql -Xq "$subscriber" >/dev/null
  psql -Xq "$primary" -c 'CREATE PUBLICATION bank FOR ALL TABLES'
  psql -Xq "$subscriber" -c "CREATE SUBSCRIPTION bank CONNECTION '$primary' PUBLICATION bank" 2>/dev/null
}

unsubscribe() {
  psql -Xq "$subscriber" -c 'DROP SUBSCRIPTION bank' 2>/dev/null
  psql -Xq "$LOCKSTEP_TEST_POSTGRES" -c 'DROP DATABASE bank WITH (FORCE)'
}

# make_mysql_bank URL
make_mysql_bank() {
  mysql_at "$1" <<'SQL'
DROP DATABASE IF EXISTS bank;
CREATE DATABASE bank;
USE bank;
CREATE TABLE branches (bid int PRIMARY KEY, balance int NOT NULL DEFAULT 0, filler char(88));
CREATE TABLE tellers (tid int PRIMARY KEY, balance int NOT NULL DEFAULT 0, filler char(84));
CREATE TABLE accounts (aid int PRIMARY KEY, balance int NOT NULL DEFAULT 0, filler char(84));
CREATE TABLE history (tid int, bid int, aid int, delta int, at datetime(6));
CREATE TEMPORARY TABLE numbers AS
  WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999) SELECT i FROM n;
INSERT INTO branches (bid) SELECT i FROM numbers WHERE i < 5;
INSERT INTO tellers (tid) SELECT i FROM numbers WHERE i < 50;
INSERT INTO accounts (aid)
  WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 499)
  SELECT n.i * 1000 + numbers.i FROM n, numbers ORDER BY 1;
SQL
}

# One client's transactions, without end. PAUSE is the seconds between two.
mysql_transactions() {
  awk -v pause="$1" -v seed="$RANDOM" 'BEGIN { srand(seed)
    while (1) {
      delta = int(rand() * 10000) - 5000; aid = int(rand() * 500000); tid = int(rand() * 50); bid = int(rand() * 5)
      print "BEGIN; UPDATE accounts SET balance = balance + " delta " WHERE aid = " aid ";"
      print "SELECT balance FROM accounts WHERE aid = " aid ";"
      print "UPDATE tellers SET balance = balance + " delta " WHERE tid = " tid ";"
      print "UPDATE branches SET balance = balance + " delta " WHERE bid = " bid ";"
      print "INSERT INTO history VALUES (" tid ", " bid ", " aid ", " delta ", now(6)); COMMIT;"
      if (pause > 0) print "DO sleep(" pause ");"
    } }'
}

clients=()

# start_load URL RATE: four clients, at RATE transactions a second in all, or flat out for 0.
start_load() {
  if [[ $1 == postgresql:* ]]; then
    local pace=()
    (($2 == 0)) || pace=(--rate "$2")
    pgbench -n -c 4 -T 3600 "${pace[@]}" "$1/bank" >/dev/null 2>&1 &
    clients+=($!)
    return
  fi
  for _ in 1 2 3 4; do
    mariadb --no-defaults -h127.0.0.1 -P"${1##*:}" -uroot bank >/dev/null \
      < <(mysql_transactions "$(awk -v rate="$2" 'BEGIN { print rate ? 4 / rate - 0.001 : 0 }')") &
    clients+=($!)
  done
}

stop_load() {
  kill "${clients[@]}"
  wait "${clients[@]}" 2>/dev/null || true
  clients=()
}
