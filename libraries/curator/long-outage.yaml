# The server is down for longer than a session, and comes back with the old sessions. Clients keep their latches.
workload: election
set: { keys: 1, resign-after-loss: 'off', ttl-ms: 3000 }
duration: 4ttl
faults:
  - { fault: kill, after: 1ttl, hold: 1.5ttl }
