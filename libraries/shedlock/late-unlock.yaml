# An unlock is held up until the lock has expired and passed to a rival.
workload: election
clients: 3
set: { keys: 1 }
duration: 6ttl
faults:
  - { fault: client-cut, when: { type: invoke, f: resign, value: { role: resigner } }, hold: 1.5ttl }
  - { fault: client-cut, when: { type: invoke, f: resign, value: { role: resigner } }, hold: 1.5ttl }
