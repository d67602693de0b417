CREATE TABLE refunds (id bigint PRIMARY KEY, payment_id bigint NOT NULL REFERENCES payments);
CREATE INDEX refunds_payment_id_idx ON refunds (payment_id);
