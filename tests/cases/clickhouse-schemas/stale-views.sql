-- old
CREATE TABLE t (id UInt64, n UInt8) ORDER BY id;
CREATE VIEW everything AS SELECT * FROM t;
CREATE VIEW numbers AS SELECT n FROM everything;
CREATE VIEW untouched AS SELECT id FROM t;
INSERT INTO t VALUES (1, 2);
-- new
CREATE TABLE t (id UInt64, n UInt32) ORDER BY id;
CREATE VIEW everything AS SELECT * FROM t;
CREATE VIEW numbers AS SELECT n FROM everything;
CREATE VIEW untouched AS SELECT id FROM t;
-- then
INSERT INTO t VALUES (1, 1000);
SELECT throwIf(max(n) != 1000) FROM numbers;
-- plan
alter_column_type t.n [caution, table_rewrite]
replace_view everything
replace_view numbers
