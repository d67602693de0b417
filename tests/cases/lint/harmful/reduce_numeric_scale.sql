ALTER TABLE payments ALTER COLUMN amount TYPE numeric(10, 0);
