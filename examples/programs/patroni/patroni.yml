# What all copies share. The timings are Patroni's defaults: ttl 30, loop_wait 10 and retry_timeout 10.
restapi:
  listen: 0.0.0.0:8008
postgresql:
  listen: 0.0.0.0:5432
  authentication:
    superuser: { username: postgres }
    replication: { username: postgres }
  # Only the other copies can reach it.
  pg_hba: [host all all all trust, host replication all all trust]
  parameters: { unix_socket_directories: '', shared_buffers: 16MB }
  use_pg_rewind: true
