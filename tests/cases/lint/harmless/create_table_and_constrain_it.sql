CREATE TABLE reviews (id bigint PRIMARY KEY, customer_id bigint, stars bigint);
ALTER TABLE reviews ALTER COLUMN stars SET NOT NULL;
ALTER TABLE reviews ADD CONSTRAINT reviews_stars_range CHECK (stars BETWEEN 1 AND 5);
ALTER TABLE reviews ADD CONSTRAINT reviews_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES customers;
