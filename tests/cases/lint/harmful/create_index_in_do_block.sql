DO $$
BEGIN
  IF to_regclass('payments_order_id_idx') IS NULL THEN
    CREATE INDEX payments_order_id_idx ON payments (order_id);
  END IF;
END
$$;
