# Patroni on etcd, at its default timings. A copy leads while its PostgreSQL takes writes.
#   sudo apt-get install postgresql && examples/programs/patroni/install.sh
#   fencepost run --backend etcd --program examples/programs/patroni.yaml

# All begin with the same data. A copy that still had to clone the leader could not take over from it.
setup: cp -a patroni/target/data "$CLIENT_DIR"
start: |
  export PATRONI_SCOPE="$KEY" PATRONI_NAME="$(hostname)" PATRONI_ETCD3_HOSTS="$(echo $ENDPOINTS | tr ' ' ,)"
  export PATRONI_RESTAPI_CONNECT_ADDRESS="$(hostname):8008" PATRONI_POSTGRESQL_CONNECT_ADDRESS="$(hostname):5432"
  export PATRONI_POSTGRESQL_DATA_DIR="$CLIENT_DIR/data"
  export PATRONI_POSTGRESQL_BIN_DIR="$(pg_config --bindir)"
  # PostgreSQL refuses to run as root.
  exec unshare --map-user=nobody patroni/target/bin/patroni patroni/patroni.yml
ttl-ms: 30000
leads: test "$(psql -h localhost -U postgres -XAtc 'select pg_is_in_recovery()')" = f
