#!/bin/sh
# Installs Patroni into target/, with the empty database from which every copy starts. It needs Python 3 and PostgreSQL.
set -eu
cd "$(dirname "$0")"
python3 -m venv target
target/bin/pip install --quiet 'patroni[etcd3,psycopg2-binary]==4.1.6'
rm -rf target/data
unshare --map-user=nobody "$(pg_config --bindir)/initdb" --no-instructions --auth=trust --username=postgres target/data
