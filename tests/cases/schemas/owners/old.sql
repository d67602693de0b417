CREATE TABLE ledger (id serial, amount integer);
CREATE VIEW sums AS SELECT sum(amount) FROM ledger;
GRANT SELECT ON ledger TO pg_monitor;
INSERT INTO ledger (amount) VALUES (5);
