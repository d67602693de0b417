UPDATE customers SET name = 'Ada Lovelace' WHERE id = 42;
