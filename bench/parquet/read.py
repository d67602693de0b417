"""Reads Parquet files at once with Arrow, and prints the seconds that took."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

read_table = import_module("pyarrow.parquet").read_table
import_module("pyarrow.dataset")

start = time.perf_counter()
with ThreadPoolExecutor() as pool:
    tables = list(pool.map(read_table, sys.argv[1:]))
print(time.perf_counter() - start)
