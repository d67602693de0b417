-- old
CREATE TABLE t (id Int32, input Int32, kept Nullable(Int32) DEFAULT 1, luck UInt32 MATERIALIZED rand() + input,
  n Nested(x Int8)) ORDER BY id;
INSERT INTO t VALUES (1, 3, NULL, [1, 2]), (2, 4, 9, []);
ALTER TABLE t ADD COLUMN changes Int32 DEFAULT 5, ADD COLUMN gains Int32, ADD COLUMN loses Int32 DEFAULT 5,
  ADD COLUMN computed Int32 MATERIALIZED id * 2, ADD COLUMN alias Int32 ALIAS id + 1,
  ADD COLUMN nullable Int32, ADD COLUMN wider Int32, ADD COLUMN label Enum8('b' = 2),
  ADD COLUMN follows String DEFAULT toTypeName(input), ADD COLUMN `n.y` Array(Int8),
  ADD COLUMN reading Int32 ALIAS id;
CREATE TABLE sorted (id Int32) ORDER BY id;
INSERT INTO sorted VALUES (1);
ALTER TABLE sorted ADD COLUMN late Int32, MODIFY ORDER BY (id, late);
-- new
CREATE TABLE t (id Int32 DEFAULT 1, input Int64, kept Nullable(Int32) DEFAULT 2, luck UInt32 MATERIALIZED rand(),
  n Nested(x Int8), changes Int32 DEFAULT 7, gains Int32 DEFAULT 7, loses Int32,
  computed Int32 MATERIALIZED id * 3, alias Int32, nullable Nullable(Int32), wider Int64,
  label Enum8('a' = 1, 'b' = 2), follows String DEFAULT toTypeName(input), `n.y` Array(Int16),
  reading Int32 ALIAS -id) ORDER BY id;
CREATE TABLE sorted (id Int32, late Int32 DEFAULT 7) PRIMARY KEY id ORDER BY (id, late);
-- plan
rebuild_table sorted [caution, table_rewrite]
materialize_column t.kept [caution, table_rewrite]
materialize_column t.luck [caution, table_rewrite]
materialize_column t.changes [caution, table_rewrite]
materialize_column t.gains [caution, table_rewrite]
materialize_column t.loses [caution, table_rewrite]
materialize_column t.computed [caution, table_rewrite]
materialize_column t.alias [caution, table_rewrite]
materialize_column t.nullable [caution, table_rewrite]
materialize_column t.label [caution, table_rewrite]
materialize_column t.follows [caution, table_rewrite]
materialize_column t."n.y" [caution, table_rewrite]
drop_default t.alias
set_default t.changes
set_default t.computed
set_default t.gains
set_default t.id
alter_column_type t.input [caution, table_rewrite]
set_default t.kept
alter_column_type t.label
drop_default t.loses
set_default t.luck
alter_column_type t."n.y" [caution, table_rewrite]
alter_column_type t.nullable [caution, table_rewrite]
set_default t.reading [destructive, data_loss]
alter_column_type t.wider [caution, table_rewrite]
