"""Globs, folders and partitions, on this machine and on S3."""

import http.server
import os
import subprocess
import threading
import uuid
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq
import pytest

ORDERS = pa.table({"id": [1, 2, 3, 4], "day": [1, 1, 2, 2], "city": ["a/b=c", None, "é", "é"]})


def write(path, table=ORDERS, **columns):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns) if columns else table, path)


def test_partitions_are_columns(lockstep, postgres):
    url = postgres("""CREATE TABLE orders (id int PRIMARY KEY, day int, city text);
        CREATE TABLE other (id int);
        INSERT INTO orders VALUES (1, 1, 'a/b=c'), (2, 1, NULL), (3, 2, 'é'), (4, 2, 'é')""")
    pq.write_to_dataset(ORDERS, "lake/orders", partition_cols=["day", "city"])
    Path("lake/orders/_SUCCESS").touch()
    write("lake/orders/_temporary/part-0.parquet")
    assert lockstep.verdict(url, "lake/orders") == "match"
    assert lockstep.verdict("lake", url) == "match"
    assert lockstep.verdict(url, "lake/orders/**/*.parquet") == "match"
    assert lockstep.verdict("lake/orders/day=2/", url, "--target-where", "day = 2") == "match"
    Path("lake/orders/day=2").rename("lake/orders/day=3")
    assert lockstep.changes(url, "lake/orders") == [(3, "day", "2", "3"), (4, "day", "2", "3")]


def test_two_partitions_that_are_named_can_be_compared_with_each_other(lockstep):
    write("t/day=1/a.parquet", id=[1])
    write("t/day=2/a.parquet", id=[1])
    assert lockstep.verdict("t/day=1", "t/day=2") == "match"


def test_a_folder_of_files_has_a_table_for_each_and_a_glob_is_one(lockstep):
    for folder in ("a", "b"):
        write(f"{folder}/orders_1.parquet", ORDERS[:2])
        write(f"{folder}/orders_2.parquet", ORDERS[2:])
    write("orders.parquet")
    assert [table["source"] for table in lockstep.report("a", "b")["tables"]] == [
        "orders_1",
        "orders_2",
    ]
    assert lockstep.table("a/orders_*.parquet", "orders.parquet")["source_rows"] == 4
    assert lockstep.verdict("a/none_*.parquet", "orders.parquet") == "FILE_NOT_FOUND"
    assert lockstep.verdict("a/*.parquet", "./a/*.parquet") == "NOTHING_COMPARED"


def test_files_whose_columns_differ_lose_nothing(lockstep):
    write("t/part-0.parquet", id=pa.array([1], pa.int8()), v=[1], none=pa.nulls(1))
    write("t/part-1.parquet", v=[1.4], id=[2**40], late=["x"], none=["y"])
    write("t/part-2.parquet", id=[3], v=[Decimal("0.123456789012345678901")], none=["z"])
    Path("t.csv").write_text(
        f"id,v,late,none\n1,1,,\n{2**40},1.4,x,y\n3,0.123456789012345678901,,z\n"
    )
    table = lockstep.table("t", "t.csv", "-k", "id")
    assert table["verdict"] == "match"
    assert [notice["code"] for notice in table["notices"]] == ["COLUMN_NOT_IN_ALL_FILES"]
    write("t/part-3.parquet", id=[4], v=["1"])
    assert lockstep.error("t", "t.csv").startswith(
        "COLUMNS_DIFFER: source: t/part-3.parquet: 'v' is string here and int64 in t/part-0"
    )


def test_changed_rows_are_found_among_many_row_groups(lockstep):
    for name, changed in (("a", ()), ("b", (0, 4999, 5000))):
        values = [-i if i in changed else i + 1 for i in range(9000)]
        pq.write_table(
            pa.table({"v": values, "id": range(9000)}), f"{name}.parquet", row_group_size=100
        )
    assert [change[0] for change in lockstep.changes("a.parquet", "b.parquet")] == [0, 4999, 5000]


def test_a_stray_file_among_the_parts_is_refused(lockstep):
    write("t/part-0.parquet")
    write("orders.parquet")
    Path("t/part-1.parquet.tmp").write_text("half")
    assert "part-1.parquet.tmp" in lockstep.error("t", "orders.parquet")
    Path("t/part-1.parquet.tmp").rename("t/part-1.parquet")
    assert lockstep.verdict("t", "orders.parquet") == "INVALID_FILE"


@pytest.mark.parametrize(
    ("marker", "data", "locations"),
    [
        ("_delta_log/0.json", "day=1", ["lake", "lake/t", "lake/t/day=1", "lake/t/*/*.parquet"]),
        ("metadata/v1.metadata.json", "data", ["lake", "lake/t", "lake/t/data", "lake/t/data/*"]),
        (".hoodie/hoodie.properties", ".", ["lake", "lake/t", "lake/t/*.parquet"]),
    ],
)
def test_a_table_format_is_no_heap_of_parquet(lockstep, marker, data, locations):
    write(f"lake/t/{data}/a.parquet")
    write("t.parquet")
    Path("lake/t", marker).parent.mkdir()
    Path("lake/t", marker).write_text("{}")
    for location in locations:
        error = lockstep.error(location, "t.parquet")
        assert error.startswith("TABLE_FORMAT") and "Trino" in error


@pytest.fixture
def bucket(monkeypatch):
    endpoint = os.environ["LOCKSTEP_TEST_S3"]
    for name, value in {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "secret",
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }.items():
        monkeypatch.setenv(name, value)
    s3 = pyarrow.fs.S3FileSystem(endpoint_override=endpoint, allow_bucket_creation=True)
    name = uuid.uuid4().hex
    s3.create_dir(name)
    return s3, name


def test_s3_is_read_like_a_folder(lockstep, bucket, monkeypatch):
    s3, name = bucket
    write("orders.parquet")
    pq.write_to_dataset(ORDERS, f"{name}/lake/orders", partition_cols=["day"], filesystem=s3)
    rows = "id;day;city\n1;1;a/b=c\n2;1;\n3;2;é\n4;2;x\n".encode("latin1")
    with s3.open_output_stream(f"{name}/orders.csv.zst", compression=None) as file:
        file.write(subprocess.run(["zstd"], input=rows, capture_output=True, check=True).stdout)
    for path in ("lake", "lake/orders/", "lake/orders/*/*.parquet"):
        assert lockstep.verdict(f"s3://{name}/{path}", "orders.parquet") == "match"
    assert lockstep.changes(
        "orders.parquet", f"s3://{name}/orders.csv.zst", "--encoding=latin1"
    ) == [(4, "city", "é", "x")]
    assert lockstep.verdict(f"s3://{name}/none", "orders.parquet") == "FILE_NOT_FOUND"
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong-secret")
    error = lockstep.error(f"s3://{name}/lake", "orders.parquet")
    assert error.startswith("ACCESS_DENIED") and "wrong-secret" not in error


class HalfListing(http.server.BaseHTTPRequestHandler):
    """An S3 whose listings fail on their second page."""

    def do_HEAD(self):
        self.send_response(200 if self.path.endswith("/") else 404)
        self.end_headers()

    def do_GET(self):
        self.send_response(500 if "continuation-token" in self.path else 200)
        self.end_headers()
        self.wfile.write(
            b"<ListBucketResult><IsTruncated>true</IsTruncated><KeyCount>1</KeyCount>"
            b"<NextContinuationToken>2</NextContinuationToken>"
            b"<Contents><Key>t/part-0.parquet</Key><Size>9</Size></Contents></ListBucketResult>"
        )

    def log_message(self, *_):
        pass


@pytest.mark.usefixtures("bucket")
def test_a_listing_that_fails_halfway_fails_the_run(lockstep, monkeypatch):
    write("t.parquet")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), HalfListing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        error = lockstep.error("s3://bucket/t", "t.parquet", "--retries=0")
        server.shutdown()
    assert error.startswith("READ_FAILED") and "ListObjects" in error


def test_a_dated_folder_may_hold_several_tables(lockstep):
    for folder, ids in ("run=1", (1, 2)), ("run=2", (2, 1)):
        Path(folder).mkdir()
        Path(folder, "users.csv").write_text(f"id\n{ids[0]}\n")
        Path(folder, "admins.csv").write_text(f"id\n{ids[1]}\n")
    assert [each["verdict"] for each in lockstep.report("run=1", "run=2")["tables"]] == [
        "mismatch"
    ] * 2


def test_no_file_of_a_table_is_skipped_in_silence_or_overwritten(lockstep):
    Path("t/_late").mkdir(parents=True)
    for path in "one.parquet", "t/part-0.parquet", "t/_late/part-1.parquet":
        pq.write_table(pa.table({"id": [1]}), path)
    assert lockstep.verdict("t", "one.parquet") == "INVALID_LOCATION"
    for location in "t", "t/*.parquet":
        assert (
            lockstep.run("diff", location, "one.parquet", "-o", "t/part-0.parquet").returncode == 2
        )
    assert lockstep.verdict("t/*.parquet", "one.parquet") == "match"


def test_a_folder_inside_a_delta_table_is_refused(lockstep):
    Path("t/_delta_log").mkdir(parents=True)
    Path("t/aB").mkdir()
    for path in "one.parquet", "t/aB/part-0.parquet":
        pq.write_table(pa.table({"id": [1]}), path)
    assert lockstep.verdict("t/aB", "one.parquet") == "TABLE_FORMAT"


def test_a_row_in_the_wrong_partition_differs(lockstep):
    pq.write_table(pa.table({"id": [1], "day": ["a"]}), "one.parquet")
    Path("t/day=b").mkdir(parents=True)
    Path("t/day=b/part-0.parquet").write_bytes(Path("one.parquet").read_bytes())
    assert lockstep.changes("one.parquet", "t") == [(1, "day", "a", "b")]
    Path("t/_spark_metadata").mkdir()
    assert lockstep.verdict("one.parquet", "t") == "TABLE_FORMAT"
