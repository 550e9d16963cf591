-- "make test" compares what this writes into out/, and prints, with the file "expected".
CREATE TABLE people (id INT, name STRING, seen TIMESTAMP(3))
WITH ('connector' = 'filesystem', 'path' = 'input', 'format' = '@IDENTIFIER@');

CREATE TABLE copied WITH ('path' = 'out', '@IDENTIFIER@.separator' = 'tab') LIKE people;
CREATE TABLE refused (error STRING) WITH ('connector' = 'print');

INSERT INTO copied SELECT id * 10, UPPER(name), seen FROM people;
INSERT INTO refused SELECT `error` FROM sys.errors;
