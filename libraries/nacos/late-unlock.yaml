# An unlock is held up until the lock has expired and passed to a rival. No other term outlasts its lock.
workload: election
set: { keys: 1, expiry-ttls: 4, ttl-ms: 1000 }
duration: 10ttl
faults:
  - { fault: client-cut, when: { type: invoke, f: resign, value: { role: resigner } }, hold: 4.5ttl }
  - { fault: client-cut, when: { type: invoke, f: resign, value: { role: resigner } }, hold: 4.5ttl }
