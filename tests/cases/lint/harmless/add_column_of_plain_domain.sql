ALTER TABLE payments ADD COLUMN card_country country_code;
