ALTER TABLE payments RENAME TO order_payments;
CREATE VIEW payments AS SELECT id, order_id, method, amount FROM order_payments;
