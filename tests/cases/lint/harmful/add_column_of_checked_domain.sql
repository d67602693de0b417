CREATE DOMAIN percentage AS bigint CHECK (VALUE BETWEEN 0 AND 100);
ALTER TABLE payments ADD COLUMN fee_rate percentage;
