ALTER DOMAIN country_code ADD CONSTRAINT country_code_length CHECK (length(VALUE) = 2);
