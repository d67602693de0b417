#include "app/demo.h"

#include "engines/sqlite/client.h"

namespace lockstep::inline app {
namespace {

constexpr const char* kShop = R"(
PRAGMA synchronous = OFF;
CREATE TABLE products (sku TEXT PRIMARY KEY NOT NULL, title TEXT, price DECIMAL(8, 2));
CREATE TABLE customers (id INTEGER PRIMARY KEY, company TEXT, city TEXT, note TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, total DECIMAL(10, 2),
                     placed_at DATETIME);
CREATE INDEX orders_by_customer ON orders (customer_id);
CREATE TEMPORARY TABLE counter AS
  WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 50000) SELECT n FROM c;
INSERT INTO products
  SELECT printf('SKU-%04d', n), 'Article ' || n, (n * 37 % 9000 + 99) / 100.0
  FROM counter WHERE n <= 1200;
INSERT INTO customers
  SELECT n, 'Company ' || n, json_extract('["Zürich", "Lyon", "Porto", "Leeds"]', '$[' || (n % 4) || ']'),
         iif(n % 10 = 0, 'Call first', NULL)
  FROM counter WHERE n <= 8000;
INSERT INTO orders
  SELECT n, n * 7 % 8000 + 1, (n * 131 % 40000 + 500) / 100.0,
         datetime('2024-01-01', '+' || (n * 311) || ' seconds')
  FROM counter;
)";

constexpr const char* kDrift = R"(
UPDATE customers SET city = 'ZÃ¼rich' WHERE id IN (412, 5120);
UPDATE customers SET note = '' WHERE id = 77;
UPDATE orders SET placed_at = datetime(placed_at, '+1 hour') WHERE id IN (25010, 25011);
UPDATE orders SET total = total + 10 WHERE id = 1307;
DELETE FROM orders WHERE id > 49998;
DROP INDEX orders_by_customer;
ALTER TABLE products RENAME TO originals;
CREATE TABLE products (sku TEXT PRIMARY KEY NOT NULL, title VARCHAR(20), price DECIMAL(8, 2));
INSERT INTO products SELECT * FROM originals;
DROP TABLE originals;
)";

}  // namespace

DemoDatabases::DemoDatabases() : paths_{folder_.file("shop.db"), folder_.file("migrated.db")} {
  for (const Side side : kSides) {
    const sqlite::Client client(paths_[side], {}, Access::read_write,
                                sqlite::Client::IfMissing::create);
    client.execute(kShop);
    if (side == target_side) {
      client.execute(kDrift);
    }
  }
}

}  // namespace lockstep::inline app
