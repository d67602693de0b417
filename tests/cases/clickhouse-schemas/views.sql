-- old
CREATE TABLE t (id UInt64, gone UInt8) ORDER BY id;
CREATE TABLE totals (id UInt64, n UInt8) ORDER BY id;
CREATE TABLE becomes_view (id UInt64) ORDER BY id;
CREATE VIEW reader AS SELECT id FROM becomes_view;
CREATE VIEW obsolete AS SELECT 1;
CREATE MATERIALIZED VIEW feed TO totals AS SELECT id, gone AS n FROM t;
CREATE MATERIALIZED VIEW kept ENGINE = MergeTree ORDER BY id AS SELECT id FROM t;
CREATE MATERIALIZED VIEW widened ENGINE = MergeTree ORDER BY id AS SELECT id FROM t;
CREATE MATERIALIZED VIEW timed REFRESH EVERY 1 DAY APPEND TO totals EMPTY AS SELECT id FROM t;
CREATE DICTIONARY lookup (id UInt64) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 't')) LAYOUT(FLAT())
LIFETIME(10);
INSERT INTO t VALUES (1, 2);
-- new
CREATE TABLE t (id UInt64, added UInt8) ORDER BY id;
CREATE TABLE totals (id UInt64, n UInt8) ORDER BY id;
CREATE VIEW becomes_view AS SELECT id FROM t;
CREATE VIEW reader AS SELECT id FROM becomes_view WHERE id > 0 COMMENT 'c';
CREATE VIEW a_second_reader AS SELECT id FROM reader;
CREATE MATERIALIZED VIEW feed TO totals AS SELECT id, added AS n FROM t;
CREATE MATERIALIZED VIEW kept ENGINE = MergeTree ORDER BY id AS SELECT id FROM t WHERE id > 0;
CREATE MATERIALIZED VIEW widened ENGINE = MergeTree ORDER BY id AS SELECT id, added FROM t;
CREATE MATERIALIZED VIEW timed REFRESH EVERY 2 DAY APPEND TO totals EMPTY AS SELECT id FROM t;
CREATE DICTIONARY lookup (id UInt64) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 't')) LAYOUT(FLAT())
LIFETIME(20);
-- keeps
SELECT id, (SELECT id FROM kept) FROM totals
-- plan
drop_materialized_view widened [destructive, data_loss]
add_column t.added
drop_table becomes_view [destructive, data_loss]
create_view becomes_view
replace_view reader
create_view a_second_reader
alter_view_query feed
alter_view_query kept
replace_dictionary lookup
alter_view_refresh timed
create_materialized_view widened [caution]
drop_column t.gone [destructive, data_loss]
drop_view obsolete [caution]
