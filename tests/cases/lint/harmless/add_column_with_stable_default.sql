ALTER TABLE payments ADD COLUMN created_at timestamptz NOT NULL DEFAULT now();
