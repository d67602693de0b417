# shellcheck shell=bash
# The benchmark's table as files, and DuckDB's join of two of them.
# shellcheck disable=SC2154  # bench/lib.sh sets $root and $work.

# shellcheck source=scripts/lib/conda.sh
source "$root/scripts/lib/conda.sh"
install_packages time
duckdb=$(conda_environment duckdb duckdb-cli)/bin/duckdb

# orders FILE EVERY [ROWS]: the table of 8 columns, with every EVERYth row changed.
orders() {
  "$duckdb" -c "COPY (SELECT n AS id, n * 7919 % 100000 AS customer, 'name-' || n % 99991 AS name,
      'city-' || n % 977 AS city,
      (n * 31 % 1000000 / 100 + ($2 > 0 AND n % greatest($2, 1) = 0)::int)::decimal(12, 2) AS amount,
      n / 7 AS score, timestamp '2020-01-01' + to_microseconds(n * 1234567) AS placed_at,
      CASE WHEN n % 10 > 0 THEN md5(n::text) || ' needs review' END AS note
    FROM generate_series(1, ${3:-2000000}) AS series(n)) TO '$work/$1'"
}

# join_with FILE ROWS: lists the rows that differ, and fails unless there are ROWS.
join_with() {
  local listed
  listed=$("$duckdb" -csv -noheader -c "SELECT * FROM '$work/orders.${1##*.}' a
    FULL OUTER JOIN '$work/$1' b ON a.id = b.id
    WHERE a.id IS NULL OR b.id IS NULL $(printf 'OR a.%s IS DISTINCT FROM b.%s ' \
      customer{,} name{,} city{,} amount{,} score{,} placed_at{,} note{,})" | wc -l)
  ((listed == $2))
}
