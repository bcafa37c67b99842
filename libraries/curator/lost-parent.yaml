# The server comes back without its data, and so without the latch's parent node. Clients keep their latches.
workload: election
clients: 2
set: { recipe: latch, keys: 1, resign-after-loss: 'off', ttl-ms: 2000, base-ttl-ms: 2000, connection-timeout-ms: 2000 }
duration: 3ttl
faults:
  - { fault: data-loss, after: 1.5ttl, hold: 1ttl }
