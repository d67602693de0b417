-- old
CREATE TABLE t (id UInt8, k Enum('new', 'sent') DEFAULT 'new', n Array(Nullable(Enum('new', 'sent')))) ORDER BY id;
CREATE TABLE u (k Enum('new', 'sent')) ORDER BY k;
INSERT INTO t VALUES (1, 'sent', ['sent', NULL]);
INSERT INTO u VALUES ('sent');

-- new
CREATE TABLE t (id UInt8, k Enum('new', 'held', 'sent') DEFAULT 'new', n Array(Nullable(Enum('new', 'held', 'sent')))) ORDER BY id;
CREATE TABLE u (k Enum('new', 'held', 'sent')) ORDER BY k;

-- keeps
SELECT t.k, t.n, u.k FROM t, u

-- plan
materialize_column t.k [caution, table_rewrite]
materialize_column t.n [caution, table_rewrite]
alter_column_type t.k [caution, table_rewrite]
alter_column_type t.n [caution, table_rewrite]
rebuild_table u [caution, table_rewrite]
