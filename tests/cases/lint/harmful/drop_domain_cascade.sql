DROP DOMAIN country_code CASCADE;
