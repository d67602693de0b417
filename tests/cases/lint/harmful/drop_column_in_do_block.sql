DO $$
BEGIN
  EXECUTE format('ALTER TABLE %I DROP COLUMN %I', 'orders', 'discount');
END
$$;
