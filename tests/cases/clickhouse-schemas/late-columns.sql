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
