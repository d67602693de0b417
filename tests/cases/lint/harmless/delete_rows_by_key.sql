DELETE FROM payments WHERE id IN (17, 18);
