CREATE TABLE payments_archive AS SELECT * FROM payments;
