-- Ordinary rows, as many in each table as the setting bench.rows says.
-- They are consistent as made, so the foreign key need not check each one.
SET session_replication_role = replica;

INSERT INTO customers (email, name, phone, country)
  SELECT n || '@example.com', 'Name ' || n, '555-' || n, 'NL'
  FROM generate_series(1, current_setting('bench.rows')::integer) AS n;

INSERT INTO orders (customer_id, status, quantity, total, discount, reference, note, placed_on)
  SELECT n, (enum_range(NULL::order_status))[n % 3 + 1], n % 9 + 1, n % 500 + 0.25, 0.5, 'R' || n,
         CASE WHEN n % 20 <> 0 THEN 'ring' END, date '2024-01-01' + n % 365
  FROM generate_series(1, current_setting('bench.rows')::integer) AS n;

INSERT INTO payments (order_id, method, amount)
  SELECT n, 'card', n % 500 + 0.25 FROM generate_series(1, current_setting('bench.rows')::integer) AS n;

REFRESH MATERIALIZED VIEW daily_sales;
