CREATE EXTENSION pg_buffercache;
CREATE EXTENSION citext;
GRANT SELECT ON pg_buffercache TO pg_signal_backend;
