-- "make test" compares what this writes into out/ with the file "expected".
CREATE TABLE people (id INT, name STRING)
WITH ('connector' = '@IDENTIFIER@', 'path' = 'out/lines', 'format' = 'json');

INSERT INTO people VALUES (1, 'Ada'), (2, 'Grace');
