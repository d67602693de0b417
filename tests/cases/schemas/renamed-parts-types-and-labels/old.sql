CREATE TYPE st AS ENUM ('new', 'payed');
CREATE DOMAIN age AS int CONSTRAINT positive CHECK (VALUE > 0);
CREATE SEQUENCE ticket;
CREATE TABLE p (id int CONSTRAINT p_key PRIMARY KEY, code text CONSTRAINT one_code UNIQUE);
CREATE TABLE o (id int DEFAULT nextval('ticket'), p int CONSTRAINT to_p REFERENCES p, years age,
                s st DEFAULT 'payed', CONSTRAINT sane CHECK (id > 0));
CREATE INDEX open_ones ON o (id) WHERE s <> 'payed';
CREATE VIEW settled AS SELECT id FROM o WHERE s = 'payed';
INSERT INTO p VALUES (1, 'a'); INSERT INTO o (p, years) VALUES (1, 3);
