-- The queries of code that was written for the base schema and still runs after the migration.
SELECT id, email, name, phone, country FROM customers WHERE id = 1;
SELECT id, customer_id, status, quantity, total, discount, reference, note, placed_on FROM orders WHERE id = 1;
SELECT id, order_id, method, amount FROM payments WHERE id = 1;
SELECT id FROM orders WHERE status IN ('new', 'paid', 'shipped');
SELECT id, customer_id, gross FROM open_orders;
SELECT placed_on, total FROM daily_sales;
SELECT with_tax(10);
INSERT INTO customers (email, name, phone, country) VALUES ('new@example.com', 'New', '555-0', 'NL')
  ON CONFLICT (email) DO UPDATE SET name = excluded.name;
INSERT INTO orders (customer_id, quantity, total, discount, reference, note) VALUES (1, 1, 5, 0, 'R0', 'ring');
INSERT INTO payments (order_id, method, amount) VALUES (1, 'card', 5);
UPDATE orders SET status = 'paid' WHERE id = 1;
DELETE FROM payments WHERE id = 1;
