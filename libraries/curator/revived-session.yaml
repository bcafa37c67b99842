# The server is down for longer than a session, and revives the old sessions when it restarts. Clients keep their latches.
workload: election
clients: 2
set: { keys: 1, ttl-ms: 4000, resign-after-loss: 'off' }
duration: 8ttl
faults:
  - { fault: kill, when: { f: leads, value: { role: leader } }, hold: 1.5ttl }
