# The broker that serves loses its way to ZooKeeper for four sessions.
workload: election
clients: 2
set: { keys: 1, startup-ms: 120000 }
faults:
  - { fault: client-cut, when: { phase: leading, message: 1 }, hold: 4lease }
