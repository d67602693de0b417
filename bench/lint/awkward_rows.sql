-- Rows that the base schema allows but a new constraint or type may not: NULLs, duplicates, orphans,
-- negative numbers and the longest values.
INSERT INTO customers (email, name, phone, country) VALUES
  (repeat('a', 120), '', NULL, NULL),
  ('twin@example.com', 'Twin', repeat('5', 30), 'Netherlands'),
  ('TWIN@example.com', 'Twin', repeat('5', 30), '');

INSERT INTO orders (customer_id, quantity, total, discount, reference, note) VALUES
  (1, -1, 0, NULL, NULL, NULL),
  (1, 2147483647, 99999999.99, -0.01, repeat('R', 40), repeat('n', 1000)),
  (1, 0, 0.01, 99999999.99, repeat('R', 40), '');

INSERT INTO payments (order_id, method, amount) VALUES (-1, NULL, -0.01), (-1, '', 99999999.99);
