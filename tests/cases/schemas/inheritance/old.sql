CREATE TABLE animal (name text NOT NULL, legs integer DEFAULT 4, old text, CONSTRAINT named CHECK (name <> ''));
CREATE TABLE bird (wings integer) INHERITS (animal);
CREATE TABLE fish (name text NOT NULL, legs integer);
CREATE VIEW walkers AS SELECT legs FROM bird;
ALTER TABLE ONLY bird ALTER legs SET DEFAULT 2;
INSERT INTO bird VALUES ('wren', 2, 'x', 2);
INSERT INTO fish VALUES ('cod', 0);
INSERT INTO animal VALUES ('cat', 4, 'y');
