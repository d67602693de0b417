-- transaction: off
DO $$
BEGIN
  FOR first_id IN 0..(SELECT coalesce(max(id), 0) FROM orders) BY 500 LOOP
    UPDATE orders SET note = '' WHERE id >= first_id AND id < first_id + 500 AND note IS NULL;
    COMMIT;
  END LOOP;
END
$$;
