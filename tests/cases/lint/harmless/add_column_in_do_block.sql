DO $$
BEGIN
  ALTER TABLE customers ADD COLUMN locale text;
EXCEPTION WHEN duplicate_column THEN
  NULL;
END
$$;
