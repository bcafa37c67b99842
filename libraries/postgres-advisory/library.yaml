description: pg_try_advisory_lock through psycopg
language: python
version: 3.3.11
toolchain: { oldest: '3.10' }
dependencies: { psycopg: $VERSION, psycopg-binary: $VERSION }
run: { backend: postgres }
logs-in: true
options:
  check:
    default: 'off'
    values: ['on', 'off']
    description: whether the holder makes a query on the lock's session before each step of its work
