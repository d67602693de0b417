CREATE OR REPLACE FUNCTION with_tax(amount numeric) RETURNS numeric LANGUAGE sql IMMUTABLE RETURN amount * 1.21;
