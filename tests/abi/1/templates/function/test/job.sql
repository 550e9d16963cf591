-- "make test" compares what this prints with the file "expected".
CREATE TABLE shown (masked STRING) WITH ('connector' = 'print');

INSERT INTO shown
SELECT `@IDENTIFIER@`(word, 4)
FROM (VALUES ('4111111111111111'), ('smørbrød'), ('ab'), (CAST(NULL AS STRING))) AS t (word);
