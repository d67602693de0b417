-- old
CREATE TABLE t (
  id UInt64, d Date, a Int32, b String,
  INDEX ia a TYPE minmax, INDEX ib b TYPE set(10), INDEX gone d TYPE minmax,
  CONSTRAINT positive CHECK a > 0, PROJECTION by_a (SELECT a, count() GROUP BY a)
) ORDER BY id SETTINGS min_rows_for_wide_part = 5;
INSERT INTO t VALUES (1, today(), 2, 'b');
-- new
CREATE TABLE t (
  id UInt64, d Date, a Int64, b String,
  INDEX ia a TYPE minmax, INDEX ib b TYPE set(10) GRANULARITY 2,
  CONSTRAINT positive CHECK a >= 0, PROJECTION by_a (SELECT a, count() GROUP BY a),
  PROJECTION by_b (SELECT id, b ORDER BY b)
) ORDER BY id SAMPLE BY id TTL d + INTERVAL 1 YEAR SETTINGS ttl_only_drop_parts = 1 COMMENT 'c';
-- keeps
SELECT * FROM t
-- plan
drop_index t.ia
drop_index t.ib
drop_index t.gone [caution]
drop_projection t.by_a
alter_table_settings t
alter_column_type t.a [caution, table_rewrite]
alter_sample_by t
alter_ttl t [destructive, data_loss, table_rewrite]
set_comment t
create_index t.ia
create_index t.ib
add_constraint t.positive
create_projection t.by_a
create_projection t.by_b
