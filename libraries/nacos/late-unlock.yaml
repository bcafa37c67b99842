# An unlock is held up until the lock has expired and passed to a rival. It arrives while the rival's lock is still valid.
workload: election
clients: 3
set: { keys: 1, ttl-ms: 500, expiry-ttls: 4 }
duration: 6ttl
faults:
  - { fault: client-cut, when: { type: invoke, f: resign, value: { role: resigner } }, hold: 4.5ttl }
  - { fault: client-cut, when: { type: invoke, f: resign, value: { role: resigner } }, hold: 4.5ttl }
