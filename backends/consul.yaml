# Consul servers. Clients use the HTTP API of the server on their own node.
name: consul
nodes: [3, 1, 5]
ports: [8500]
announces: false
image: hashicorp/consul:1.21.5
# A session outlives its TTL by up to as long again, and its lock is then kept back for 15 s more, by default.
timing: { ttl-ms: 2000, takeover-ttls: 2, takeover-ms: 15000, election-ms: 4000, failover-ms: 15000, startup-ms: 60000 }
libfaketime: false

needs:
  - what: the program consul
    check: command -v consul
    install: { dnf: consul, pacman: consul, conda: consul }

# By default Consul refuses a TTL under 10 s, and elects five times more slowly.
setup: |
  set -- $NODE_HOSTS
  cat > consul.hcl <<END
  server = true
  node_name = "n$NODE_ID"
  data_dir = "$NODE_DIR/data"
  bind_addr = "$NODE_HOST"
  client_addr = "0.0.0.0"
  bootstrap_expect = $#
  retry_join = [$(printf '"%s",' "$@")]
  retry_interval = "1s"
  session_ttl_min = "1s"
  disable_update_check = true
  performance { raft_multiplier = 1 }
  END

start: exec consul agent -config-file=consul.hcl

# A session belongs to a node, which must be in the catalog first.
ready: consul catalog nodes | grep "^n$NODE_ID "
leader: consul info | grep 'leader = true'
version: consul version | sed -n 's/^Consul v/Consul /p'
