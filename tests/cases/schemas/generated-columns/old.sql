CREATE TABLE t (a integer, name varchar(9), code text, doc json,
  changes integer GENERATED ALWAYS AS (a * 2) STORED, loud text GENERATED ALWAYS AS (upper(name)) STORED,
  freed integer GENERATED ALWAYS AS (a * 4) STORED);
CREATE TABLE parted (a integer, b integer);
INSERT INTO t VALUES (1, 'a', '007', '{"k": 1, "k": 2}');
INSERT INTO parted VALUES (1, 5);
