-- "make test" compares what this prints with the file "expected". Columns are found by name.
CREATE TABLE orders (tags ARRAY<STRING>, placed TIMESTAMP(3), total DECIMAL(8, 2))
WITH ('connector' = 'filesystem', 'path' = '${folder}', 'format' = 'msgpack');
CREATE TABLE shown WITH ('connector' = 'print') LIKE orders (EXCLUDING OPTIONS);

INSERT INTO shown SELECT * FROM orders;
