CREATE TABLE t (a integer, name text, code integer, doc jsonb,
  changes integer GENERATED ALWAYS AS (a * 3) STORED, loud text GENERATED ALWAYS AS (upper(name)) STORED,
  freed integer);
CREATE TABLE parted (a integer, b integer GENERATED ALWAYS AS (a * 2) STORED) PARTITION BY LIST (a);
CREATE TABLE rest PARTITION OF parted DEFAULT;
