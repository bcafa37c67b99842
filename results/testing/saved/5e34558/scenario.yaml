workload: ownership
clients: 2
set: { keys: 1 }
faults:
  - { fault: partition, on: n1, after: 500ms, hold: 1ttl }
  - { fault: client-pause, when: { f: acquire }, hold: 2ttl }
