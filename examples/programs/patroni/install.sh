#!/bin/sh
# Installs Patroni into target/. It needs Python 3.
set -eu
cd "$(dirname "$0")"
python3 -m venv target
target/bin/pip install --quiet 'patroni[etcd3,psycopg2-binary]==4.1.6'
