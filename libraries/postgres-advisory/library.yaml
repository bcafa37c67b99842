description: pg_try_advisory_lock through psycopg, with a query on the same session before each step
language: python
version: 3.3.11
toolchain: { oldest: '3.10' }
dependencies: { psycopg: $VERSION, psycopg-binary: $VERSION }
# The lock has no TTL, so this one only sets the pace of the run.
run: { backend: postgres, set: { ttl-ms: 1000 } }
logs-in: true
