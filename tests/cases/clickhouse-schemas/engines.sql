-- old
CREATE TABLE arguments (id UInt8, a UInt8, b UInt8) ENGINE = ReplacingMergeTree(a, b) ORDER BY id;
CREATE TABLE ephemeral (id UInt8, e String EPHEMERAL) ORDER BY id;
CREATE TABLE granules (id UInt8) ORDER BY id;
CREATE TABLE log (id UInt8) ENGINE = Log;
CREATE TABLE memory (id UInt8) ENGINE = Memory;
CREATE TABLE merged (id UInt8) ENGINE = Merge(currentDatabase(), '^log');
CREATE TABLE partitioned (id UInt16) ORDER BY id;
CREATE TABLE sink (id UInt8) ENGINE = Null;
INSERT INTO log VALUES (1);
INSERT INTO memory VALUES (2);
INSERT INTO partitioned SELECT number FROM numbers(110);
INSERT INTO ephemeral VALUES (3);
INSERT INTO granules VALUES (4);
-- new
CREATE TABLE arguments (id UInt8, a UInt8, b UInt8) ENGINE = ReplacingMergeTree(b, a) ORDER BY id;
CREATE TABLE ephemeral (id UInt8, e String) ORDER BY id;
CREATE TABLE granules (id UInt8) ORDER BY id SETTINGS index_granularity = 1024;
CREATE TABLE log (id UInt8, more String) ENGINE = Log;
CREATE TABLE memory (id UInt8) ORDER BY id;
CREATE TABLE merged (id UInt8) ENGINE = Merge(currentDatabase(), '^memory');
CREATE TABLE partitioned (id UInt16) PARTITION BY id ORDER BY id;
CREATE TABLE sink (id UInt8, more String) ENGINE = Null;
-- keeps
SELECT count(), (SELECT id FROM log), (SELECT id FROM memory) FROM partitioned
-- plan
rebuild_table arguments [destructive, data_loss, table_rewrite]
rebuild_table ephemeral [caution, table_rewrite]
rebuild_table granules [caution, table_rewrite]
rebuild_table log [caution, table_rewrite]
rebuild_table memory [caution, table_rewrite]
replace_table merged
rebuild_table partitioned [caution, table_rewrite]
add_column sink.more
