# shellcheck shell=bash
# shellcheck source=scripts/lib/python.sh
source "$(dirname "${BASH_SOURCE[0]}")/../python.sh"

# No server: the Python that writes the tests' Parquet, Arrow and DuckDB files.
start_lake() {
  local prefix
  install_packages zstd
  prefix=$(lake_tools)
  announce LOCKSTEP_TEST_LAKE "$prefix/bin/python"
}
