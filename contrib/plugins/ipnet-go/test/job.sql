-- "make test" compares what this prints with the file "expected".
CREATE TABLE shown (network STRING) WITH ('connector' = 'print');

INSERT INTO shown
SELECT IP_NETWORK(address, 24, 48)
FROM (VALUES ('192.0.2.77'), ('2001:db8:a:b::7'), ('::ffff:198.51.100.1'), (CAST(NULL AS STRING)))
  AS t (address);
