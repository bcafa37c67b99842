# What all copies share. The timings are Patroni's defaults: ttl 30, loop_wait 10 and retry_timeout 10.
restapi:
  listen: 0.0.0.0:8008
bootstrap:
  dcs: {}
  initdb: [no-sync]
postgresql:
  listen: 0.0.0.0:5432
  authentication:
    superuser: { username: postgres }
    replication: { username: replicator }
  # Only the other copies can reach it.
  pg_hba: [host all all all trust, host replication all all trust]
  parameters: { unix_socket_directories: '', shared_buffers: 16MB }
  basebackup: { checkpoint: fast }
