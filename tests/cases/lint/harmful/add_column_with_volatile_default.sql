ALTER TABLE payments ADD COLUMN token uuid NOT NULL DEFAULT gen_random_uuid();
