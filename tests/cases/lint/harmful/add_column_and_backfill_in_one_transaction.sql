ALTER TABLE payments ADD COLUMN cents bigint;
UPDATE payments SET cents = amount * 100;
