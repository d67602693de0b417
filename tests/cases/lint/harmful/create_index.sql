CREATE INDEX orders_placed_on_idx ON orders (placed_on);
