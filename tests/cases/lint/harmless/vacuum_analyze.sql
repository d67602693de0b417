-- transaction: off
VACUUM ANALYZE payments;
