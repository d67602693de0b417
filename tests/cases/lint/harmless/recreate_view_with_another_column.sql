DROP VIEW open_orders;
CREATE VIEW open_orders AS
  SELECT id, customer_id, placed_on, with_tax(total) AS gross FROM orders WHERE status <> 'shipped';
