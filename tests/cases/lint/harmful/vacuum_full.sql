-- transaction: off
VACUUM FULL payments;
