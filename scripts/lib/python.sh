# shellcheck shell=bash
# shellcheck source=scripts/lib/conda.sh
source "$(dirname "${BASH_SOURCE[0]}")/conda.sh"

# Prints the prefix of a Python with SQLAlchemy 2, Alembic and the linters.
python_tools() {
  conda_environment python-tools python=3.12 sqlalchemy=2.0 alembic psycopg2 ruff mypy pip wheel
}

# Prints the prefix of a Python with other programs' writers of Parquet, Arrow and DuckDB files.
lake_tools() {
  conda_environment lake-tools python=3.12 pyarrow=25.0 python-duckdb=1.5 pandas polars pytest
}
