CREATE EXTENSION btree_gist;
CREATE TABLE lease (flat integer, during daterange, rent integer, yearly integer GENERATED ALWAYS AS (rent * 12) STORED);
CREATE TABLE meter (flat integer, during daterange);
INSERT INTO lease VALUES (1, '[2024-01-01,2025-01-01)', 10);
INSERT INTO meter VALUES (1, '[2024-02-01,2024-03-01)');
