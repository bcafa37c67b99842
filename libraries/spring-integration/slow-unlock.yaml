# The replies to an unlock are held up until the lock has expired and passed to a rival.
workload: election
set: { keys: 1 }
duration: 6ttl
faults:
  - { fault: slow-reply, when: { type: invoke, f: resign, value: { role: resigner } }, hold: 1.5ttl }
  - { fault: slow-reply, when: { type: invoke, f: resign, value: { role: resigner } }, hold: 1.5ttl }
