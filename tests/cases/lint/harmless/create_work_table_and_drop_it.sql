CREATE TABLE country_import (code text, name text);
INSERT INTO country_import VALUES ('nl', 'Netherlands'), ('be', 'Belgium');
CREATE TABLE countries AS SELECT upper(code) AS code, name FROM country_import;
DROP TABLE country_import;
