CREATE TYPE state AS ENUM ('new', 'paid');
CREATE DOMAIN years AS int CONSTRAINT above_zero CHECK (VALUE > 0);
CREATE SEQUENCE number;
CREATE TABLE p (id int PRIMARY KEY, code text UNIQUE);
CREATE TABLE o (id int DEFAULT nextval('number'), p int REFERENCES p, years years,
                s state DEFAULT 'paid', CHECK (id > 0));
CREATE INDEX unpaid ON o (id) WHERE s <> 'paid';
CREATE VIEW settled AS SELECT id FROM o WHERE s = 'paid';
