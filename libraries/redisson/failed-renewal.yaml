# The holder is cut off for long enough to fail one renewal, and not for its lock to expire.
workload: election
clients: 2
set: { keys: 1, ttl-ms: 3000, check: 'off', command-timeout-ms: 300, retry-attempts: 0 }
duration: 5ttl
faults:
  - { fault: client-cut, when: { f: act, value: { role: leader } }, hold: 0.52ttl }
