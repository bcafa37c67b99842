# A job under `consul lock`, whose session has a TTL of 15 s and a lock delay of 15 s.
#   conda install -c conda-forge consul
#   fencepost run --backend consul --program examples/programs/consul-lock.yaml
start: exec consul lock -verbose -http-addr "$ENDPOINT" "$KEY" 'while echo "job is running"; do sleep 1; done'
ttl-ms: 15000
won: Starting handler
lost: Lock lost
work: ^job is running
