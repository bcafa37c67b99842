# One PostgreSQL server, reached directly or through PgBouncer. Any client may log in as postgres, without a password.
name: postgres
nodes: [1]
ports: [5432]
announces: false
image: postgres:17.6
timing: { ttl-ms: 2000, election-ms: 1000, failover-ms: 10000, startup-ms: 60000 }
adapter: { user: postgres, database: postgres }

options:
  pgbouncer:
    default: 'off'
    values: ['off', session, transaction, statement]
    description: the pooling mode of a PgBouncer in front of the server
  pool-size:
    default: 20
    needs: pgbouncer
    description: how many connections PgBouncer opens to the server

# Debian keeps the server's programs off PATH, so the commands add their folder.
needs:
  - what: the PostgreSQL server
    check: command -v postgres || ls /usr/lib/postgresql/*/bin/postgres
    install: { apt: postgresql, dnf: postgresql-server, apk: postgresql, pacman: postgresql, conda: postgresql }
  - what: the program pgbouncer
    check: test "$PGBOUNCER" = off || command -v pgbouncer
    install: { apt: pgbouncer, dnf: pgbouncer, apk: pgbouncer, pacman: pgbouncer }

setup: |
  set -e
  server=$(command -v postgres || ls -v /usr/lib/postgresql/*/bin/postgres | tail -n 1)
  ln -s "$(dirname "$(readlink -f "$server")")" bin
  bin/initdb --pgdata=data --username=postgres --auth=trust --encoding=UTF8 --no-sync --wal-segsize=1
  echo 'host all all all trust' >> data/pg_hba.conf
  echo '"postgres" ""' > users.txt
  cat > pgbouncer.ini <<END
  [databases]
  * = host=127.0.0.1 port=5433
  [pgbouncer]
  listen_addr = *
  listen_port = 5432
  unix_socket_dir =
  auth_type = trust
  auth_file = users.txt
  pool_mode = $PGBOUNCER
  default_pool_size = $POOL_SIZE
  server_login_retry = 1
  ; The JDBC driver sends this one.
  ignore_startup_parameters = extra_float_digits
  END

start: |
  # After a kill, the process id in this file may belong to another process.
  rm -f data/postmaster.pid
  set -- bin/postgres -D data -c listen_addresses='*' -c unix_socket_directories= -c shared_buffers=16MB
  [ "$PGBOUNCER" != off ] || exec "$@" -p 5432
  "$@" -p 5433 &
  until bin/pg_isready --quiet --host=127.0.0.1 --port=5433; do kill -0 $! || exit; sleep 0.1; done
  exec pgbouncer pgbouncer.ini

ready: bin/psql --no-psqlrc --host=127.0.0.1 --username=postgres --command='select 1'
version: |
  echo "PostgreSQL $(bin/postgres --version | cut -d ' ' -f 3)$([ "$PGBOUNCER" = off ] || echo " behind $(pgbouncer --version | head -n 1)")"
