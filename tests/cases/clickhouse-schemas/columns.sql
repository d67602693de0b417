-- old
CREATE TABLE t (
  id UInt64, a Int32 CODEC(Delta, ZSTD), b String DEFAULT 'x', c Nullable(Int32), d Date, e String,
  f Enum8('a' = 1), g UInt8 COMMENT 'old', h String CODEC(ZSTD(3)), i UInt8 DEFAULT 1,
  gone UInt8, gone_too UInt8 DEFAULT gone
) ORDER BY id;
INSERT INTO t (id, a, b, c, d, e) VALUES (1, 2, '3', 4, today(), 'e');
-- new
CREATE TABLE t (
  late UInt8 DEFAULT later + 1, later UInt8, e String TTL d + INTERVAL 1 DAY, id UInt64,
  a Int64 CODEC(Delta, ZSTD), b UInt8 DEFAULT 7, c Int32, d Date, f Enum8('a' = 1, 'b' = 2),
  g UInt8 COMMENT 'new', h String, i UInt8 MATERIALIZED 2, n Nested(x UInt8)
) ORDER BY id;
-- keeps
SELECT id, a, b, c, e FROM t
-- plan
materialize_column t.b [caution, table_rewrite]
materialize_column t.c [caution, table_rewrite]
materialize_column t.i [caution, table_rewrite]
add_column t.later
add_column t.late
add_column t."n.x"
alter_column_type t.a [caution, table_rewrite]
alter_column_type t.b [destructive, data_loss, table_rewrite, may_fail]
alter_column_type t.c [destructive, data_loss, table_rewrite, may_fail]
alter_column_ttl t.e [destructive, data_loss]
alter_column_type t.f
set_comment t.g
alter_column_codec t.h
set_default t.i
move_column t.e
drop_column t.gone_too [destructive, data_loss]
drop_column t.gone [destructive, data_loss]
