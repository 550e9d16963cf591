-- "make test" compares what this prints with the file "expected".
CREATE TABLE numbers WITH ('connector' = '@IDENTIFIER@', 'last' = '3');
CREATE TABLE shown (n BIGINT, square BIGINT) WITH ('connector' = 'print');

INSERT INTO shown SELECT n, n * n FROM numbers;
