-- "make test" runs this, and then read.sql.
CREATE TABLE orders (id BIGINT, total DECIMAL(8, 2), placed TIMESTAMP(3), tags ARRAY<STRING>)
WITH ('connector' = 'filesystem', 'path' = '${folder}', 'format' = 'msgpack');

INSERT INTO orders VALUES
  (1, 12.50, TIMESTAMP '2024-02-29 13:05:00.250', ARRAY['gift', 'smørbrød']),
  (2, -0.05, CAST(NULL AS TIMESTAMP(3)), CAST(NULL AS ARRAY<STRING>));
