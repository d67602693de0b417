ALTER TABLE orders ADD COLUMN net numeric GENERATED ALWAYS AS (total - discount) STORED;
