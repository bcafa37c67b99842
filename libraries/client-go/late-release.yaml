# The leader is cut off, and comes back after a rival has taken over but before its own release has timed out.
workload: election
clients: 4
set: { keys: 1, ttl-ms: 4000, renew-deadline-ms: 3500, retry-period-ms: 800, release-on-cancel: 'on' }
faults:
  - { fault: client-cut, when: { f: leads, value: { role: leader } }, hold: 6500ms }
  - { fault: client-cut, when: { f: leads, value: { role: leader } }, hold: 6500ms }
