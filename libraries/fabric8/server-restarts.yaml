# The API server is killed while a client leads and others wait. After each restart, whoever retries first gets the Lease.
workload: election
clients: 4
set: { release-on-cancel: 'off', keys: 1, ttl-ms: 2000, base-ttl-ms: 2000 }
duration: 3ttl
faults:
  - { fault: kill, when: { f: leads, value: { role: leader } }, hold: 1ttl }
  - { fault: kill, after: 1ttl, when: { f: leads, value: { role: leader } }, hold: 1ttl }
  - { fault: kill, after: 1ttl, when: { f: leads, value: { role: leader } }, hold: 1ttl }
